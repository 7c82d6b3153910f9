#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "engine/graph/graph.h"

namespace p2o {

// True for the operators that change a tensor's shape and keep the order of its elements.
bool OnlyReshapes(const Node& node);

// The operands whose elements a node moves around without computing on them. Empty for any other node.
Values MovedOperands(const Node& node);

// For each element of such a node's result, its index among the moved operands' elements laid end to end.
// Every shape must be fixed and small. Unset if the movement depends on a value that is not constant.
std::optional<std::vector<int64_t>> SourceIndices(const Node& node, size_t result);

// For each element of a tensor of shape `to`, its index in the tensor of shape `from` that was broadcast to
// it.
std::vector<int64_t> BroadcastIndices(const std::vector<int64_t>& from, const std::vector<int64_t>& to);

}  // namespace p2o
