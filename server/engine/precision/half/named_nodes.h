#pragma once

#include <span>
#include <string>
#include <unordered_set>

#include "engine/graph/model.h"

namespace p2o {

// The nodes that --keep-fp32 means: by their name or type, by their Paddle operator or by its first result.
// An If or a Loop stands for its bodies too. Case matters only where it tells two names apart, as with ONNX's
// Mul and Paddle's mul. Warns of each name that matches nothing.
std::unordered_set<const Node*> NodesNamed(Model& model, std::span<const std::string> names);

}  // namespace p2o
