#pragma once

#include <filesystem>
#include <unordered_map>

#include "engine/graph/model.h"

namespace onnx {
class GraphProto;
class NodeProto;
}  // namespace onnx

namespace p2o::verify {

// Enough of an ONNX graph, as the engine's own, to ask which precision its nodes have or would get. The graph
// must be valid, have its inferred types, and outlive this.
struct ImportedModel {
  ImportedModel(const onnx::GraphProto& graph, const std::filesystem::path& folder);

  Model model;
  std::unordered_map<const onnx::NodeProto*, const Node*> nodes;
};

}  // namespace p2o::verify
