#pragma once

// A transformer transposes its heads to the front. The large operators take them as they were projected.

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "engine/passes/pattern.h"

namespace p2o {

// A value as `scale` times a transpose of some source.
struct Unwound {
  Patch source;
  std::vector<int64_t> order;
  double scale = 1;
  int64_t repeats = 1;  // How often each of the source's heads occurs in a row.

  Unwound Transposed(const std::vector<int64_t>& next) const;
  bool IsInOrder() const;
  // The value without its scale and its repeats.
  Value* Emit(Builder& b) const;
};

// Looks behind the transposes and positive scales that give `x` within `graph`, and behind the nodes that
// pick a part of a transposed tensor. With `head_axis`, it also looks behind what repeats that axis.
Unwound Unwind(Value* x, const Graph& graph, std::optional<int64_t> head_axis = std::nullopt);

// Between [batch, heads, tokens, width] and [batch, tokens, heads, width].
inline std::vector<int64_t> HeadsAndTokensSwapped() { return {0, 2, 1, 3}; }

// [batch, tokens, heads, width] as [batch, tokens, heads * width]. The last two lengths are fixed.
Value* MergeHeads(Builder& b, Value* x);

// `x`, broadcast with `other`. Each entry gives an axis of `x` the axis of `other` that it must fit.
Value* Stretched(Builder& b, Value* x, Value* other, const std::map<int64_t, int64_t>& axes);

// Gives an emitted value the shape that it is known to have, where inference loses symbols.
Value* WithShape(Value* x, Shape shape);

}  // namespace p2o
