#include "engine/ops/reshaping.h"

namespace p2o {

Value* MergeAxes(Builder& b, Value* x, int64_t first, int64_t end) {
  if (end == first) return b.Unsqueeze(x, {first});
  if (end == first + 1) return x;
  if (first == 1 && end == x->rank()) return AsMatrix(b, x, 1);
  // The product is spelled out, because -1 is ambiguous for an empty tensor.
  Value* merged = b.Reduce("ReduceProd", b.ShapeOf(x, first, end), {0}, true);
  return b.Reshape(x, b.Concat({b.Ints(std::vector<int64_t>(first, 0)), merged, b.ShapeOf(x, end, kToEnd)}));
}

Value* AsMatrix(Builder& b, Value* x, int64_t axis) {
  if (axis < 0 || axis > x->rank())
    throw MalformedGraph(Format("{} cannot be flattened at axis {}", ToString(x->type), axis));
  return x->rank() == 2 && axis == 1 ? x : b.Emit("Flatten", {x}, {{"axis", axis}});
}

}  // namespace p2o
