#pragma once

#include <onnx/onnx_pb.h>

#include <map>
#include <string>
#include <vector>

#include "tests/server/engine/sample_models.h"

namespace p2o::testing {

// One residual CNN, quantized after training into each of Paddle's forms.
inline Files FakeQuantizedSample() { return ReadFolder("tests/data/tiny-quantized-fake"); }
inline Files LinearQuantizedSample() { return ReadFolder("tests/data/tiny-quantized-linear"); }

// A conversion that must succeed, with all its artifacts.
struct Converted {
  // `options` is a ConvertOptions in protobuf's text format.
  Converted(const Files& files, const std::string& options);

  // Null for an input or an initializer.
  const onnx::NodeProto* Producer(const std::string& tensor) const;
  const onnx::TensorProto* Initializer(const std::string& name) const;
  std::vector<const onnx::NodeProto*> Nodes(const std::string& op) const;
  std::vector<std::string> WarningReasons() const;

  v1::Report report;
  std::map<v1::ArtifactKind, std::string> artifacts;
  onnx::ModelProto model;
};

v1::ConvertOptions ParseOptions(const std::string& text);

struct RuntimeResult {
  double error;  // The largest difference from Paddle's result, over its root mean square.
  std::map<std::string, int> operators;  // Those of the graph that ran.
};

// Runs the conversion of a quantized sample in ONNX Runtime, with its optimiser on.
RuntimeResult RunQuantizedSample(const Converted& converted, const Files& sample);

}  // namespace p2o::testing
