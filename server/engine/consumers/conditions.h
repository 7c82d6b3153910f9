#pragma once

// Conditions that the rows of several profiles share.

#include <algorithm>

#include "engine/graph/graph.h"

namespace p2o {

template <DType Type>
bool Takes(const Node& node) {
  return node.input(0)->dtype() == Type;
}

inline bool TakesIntegers(const Node& node) { return IsInteger(node.input(0)->dtype()); }

inline bool HasLengths(const Node& layer) { return layer.input(4) != nullptr; }

inline bool HasSequence(const Node& node) {
  const auto is_sequence = [](const Value* value) { return value && value->type.is_sequence; };
  return std::ranges::any_of(node.inputs(), is_sequence) || std::ranges::any_of(node.outputs(), is_sequence);
}

inline bool IsCustom(const Node& node) { return !node.domain.empty(); }

inline bool IsCubic(const Node& node) { return node.String("mode", "") == "cubic"; }

inline bool IsDilated(const Node& node) {
  return std::ranges::any_of(node.Ints("dilations"), [](int64_t dilation) { return dilation != 1; });
}

inline bool IsNoImage(const Node& node) { return node.input(0)->rank() != 4; }

inline bool Reduces(const Node& scatter) { return scatter.String("reduction", "none") != "none"; }

}  // namespace p2o
