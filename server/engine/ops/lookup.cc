#include "engine/ops/lookup.h"

#include "engine/ops/reshaping.h"

namespace p2o {

Distinct DistinctOf(Builder& b, Value* x, bool sorted) {
  const Values results = b.EmitMany("Unique", {x}, {{"sorted", sorted}}, 4);
  return {results[0], results[1], results[2]};
}

Value* PlacesIn(Builder& b, Value* table, Value* wanted) {
  Value* length = b.Length(table, 0);
  const Distinct all = DistinctOf(b, b.Concat({table, b.AsVector(wanted)}));
  Value* firsts = b.Gather(all.firsts, b.Slice(all.groups, {0}, length, {kToEnd}));
  return ReshapeExactly(b, b.Min(firsts, length), b.ShapeOf(wanted));
}

Value* RowsOrZeros(Builder& b, Value* x, Value* places) {
  Value* zeros = b.Full(b.Concat({b.Ints({1}), b.ShapeOf(x, 1, kToEnd)}), 0, x->dtype());
  return b.Gather(b.Concat({x, zeros}), places);
}

}  // namespace p2o
