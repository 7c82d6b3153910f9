#pragma once

// How a job is steered, and how it hands back what it made.

#include <functional>
#include <stop_token>
#include <string_view>

#include "engine/base/byte_sink.h"
#include "engine/base/error.h"
#include "engine/base/limits.h"
#include "p2o/v1/conversion.pb.h"

namespace p2o {

// How one job runs. Nothing here changes its result.
struct JobControl {
  std::stop_token stop;
  std::function<void(const v1::Progress&)> on_progress;  // Called on the job's thread. May be empty.
  Limits limits;
  bool verify_graphs = false;  // Check the graph's invariants after every pass, as the tests do.
};

// Gives the sink for an artifact, whose kind, name and exact size are known by then. It is called only once
// the model has passed every check, and each artifact is finished before the next is opened.
using OpenArtifact = std::function<ByteSink&(const v1::Artifact&)>;

// Throws unless the name is empty, or one that ONNX's loaders look for beside the model.
void ValidateExternalDataName(std::string_view name);

v1::Problem ToMessage(const Problem& problem);
Problem FromMessage(const v1::Problem& problem);

}  // namespace p2o
