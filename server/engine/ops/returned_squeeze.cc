#include "engine/ops/returned_squeeze.h"

#include <algorithm>
#include <ranges>

namespace p2o {

Value* WithRunTimeRank(Builder& b, Value* output) {
  const Node* node = output->producer();
  if (!node || !node->Is("Squeeze") || !node->origin->op.starts_with("squeeze")) return output;
  Value* const x = node->input(0);
  const std::vector<int64_t> axes = node->input(1) ? node->input(1)->AsInts().value() : Indices(0, x->rank());
  if (std::ranges::all_of(axes, [&](int64_t axis) { return x->dim(axis).is_number(); })) return output;
  b.model().Warn(
      node->origin, "OUTPUT_RANK_VARIES",
      "an output drops a free axis only when its length is 1, so its rank may differ from the declared one",
      "To get one rank, export the model with that length fixed.");
  if (!node->input(1)) return output;  // ONNX's Squeeze without axes does the same.

  // From the last axis, so that the earlier ones keep their places whatever happens.
  b.set_origin(node->origin);
  Value* result = x;
  for (const int64_t axis : std::views::reverse(axes)) {
    result = b.If(
                  b.Equal(b.Length(x, axis), 1), [&] { return b.Emit("Squeeze", {result, b.Ints({axis})}); },
                  [&] { return result; })
                 .front();
  }
  result->type = output->type;
  for (Dim& length : *result->type.shape) length = b.model().symbols().Fresh();
  return result;
}

}  // namespace p2o
