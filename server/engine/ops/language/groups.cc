#include "engine/ops/language/groups.h"

namespace p2o {

Value* LargestInGroups(Builder& b, Value* x, int64_t axis, int64_t size) {
  Value* length = b.Length(x, axis);
  Value* starts = b.Mul(b.Iota(b.Div(b.Add(length, size - 1), size)), size);
  Value* places = b.Min(b.Add(b.Unsqueeze(starts, {1}), b.Iota(size)), b.Sub(length, 1));
  return b.Reduce("ReduceMax", b.Gather(x, places, axis), {axis + 1}, false);
}

Value* SpreadOverGroups(Builder& b, Value* numbers, Value* x, int64_t axis, int64_t size) {
  const Dim length = x->dim(axis);
  const Dim groups = numbers->dim(axis);
  const bool may_fit =
      !length.is_number() || !groups.is_number() || groups == (length.value() + size - 1) / size;
  if (numbers->rank() != x->rank() || !may_fit)
    throw MalformedGraph(Format("its scales are {}, which does not fit its groups", ToString(numbers->type)));
  return b.Gather(numbers, b.Div(b.Iota(b.Length(x, axis)), size), axis);
}

}  // namespace p2o
