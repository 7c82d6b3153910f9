#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "engine/pipeline/pipeline.h"

namespace p2o::testing {

// The files of a model by name, to edit before converting.
using Files = std::map<std::string, std::string>;

// `path` starts at the project's root.
std::string ReadFile(std::string_view path);
Files ReadFolder(std::string_view path);

// One small CNN, as each version of Paddle saved it.
inline Files PirSample() { return ReadFolder("examples/tiny-cnn"); }
inline Files PdmodelSample() { return ReadFolder("tests/data/tiny-cnn-pdmodel"); }
inline Files FluidSample() { return ReadFolder("tests/data/tiny-cnn-fluid"); }
inline Files CombinedFluidSample() { return ReadFolder("tests/data/tiny-cnn-fluid-combined"); }

// Replaces every occurrence, of which there must be one.
void Replace(std::string& text, std::string_view from, std::string_view to);

struct Outcome {
  std::string onnx;
  v1::Report report;
  std::optional<Error> error;

  std::string reason() const { return std::string(error ? CodeOf(error->reason()) : "none"); }
};

Outcome ConvertFiles(const Files& files, const v1::ConvertOptions& options = {}, JobControl control = {});
v1::Inspection InspectFiles(const Files& files);

}  // namespace p2o::testing
