#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "engine/graph/dtype.h"

namespace onnx {
class ModelProto;
}

namespace p2o::verify {

// A named tensor of the main graph.
struct Port {
  std::string name;
  DType dtype = DType::kUndefined;  // Known only for inputs and outputs.
  std::string node;                 // Known only for intermediates.
};

struct Ports {
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  std::vector<Port> intermediates;  // In the graph's order.
};

// An ONNX model in memory, without its external data.
class OnnxFile {
 public:
  explicit OnnxFile(const std::filesystem::path& path);
  OnnxFile(const OnnxFile&) = delete;
  OnnxFile& operator=(const OnnxFile&) = delete;
  ~OnnxFile();

  onnx::ModelProto& proto() { return *proto_; }
  // Where its external data is.
  const std::filesystem::path& folder() const { return folder_; }

  Ports ListPorts() const;
  // True if it has weights, inputs or casts of a 16-bit float type.
  bool HasHalves() const;
  // True if it picks rows by their scores, so that rounding may reorder them.
  bool SelectsRows() const;

  void AddOutputs(std::span<const std::string> names);
  std::string Serialize() const;

 private:
  std::filesystem::path folder_;
  std::unique_ptr<onnx::ModelProto> proto_;
};

// kUndefined for a number that is none of ours.
DType DTypeNumbered(int64_t onnx_type);

}  // namespace p2o::verify
