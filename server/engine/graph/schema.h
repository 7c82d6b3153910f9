#pragma once

// What ONNX's operator schemas say, without ONNX's headers.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/graph/graph.h"

namespace p2o {

// Operands that must share one element type.
struct TypeGroup {
  std::vector<size_t> inputs;
  std::vector<size_t> outputs;
  std::vector<DType> allowed;
};

// The groups of a standard node's tensor operands at an opset, in the order of their first members. Operands
// that the opset lacks are left out, and so are those of If and Loop, which have no common type.
std::vector<TypeGroup> TypeGroups(const Node& node, int opset);

// Removes the attributes that the opset lacks and that hold the dialect's default.
void DropDefaultAttributes(Node& node, int opset);

// Why the node is not valid, as it stands, at the opset. It completes "ONNX's X ...".
std::optional<std::string> SchemaViolation(const Node& node, int opset);

}  // namespace p2o
