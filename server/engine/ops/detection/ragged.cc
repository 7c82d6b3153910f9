#include "engine/ops/detection/ragged.h"

#include "engine/graph/composite.h"

namespace p2o {

Value* ReadCounts(const Op& op, Builder& b, std::string_view name, Value* table) {
  return op.IsTensor(name) ? op.Vector(name) : b.Length(table, 0);
}

Value* ImageOfEachRow(Builder& b, Value* counts, Value* table) {
  if (counts->fixed_size() == 1) return b.Full(b.Length(table, 0), 0, DType::kInt64);
  Value* ends = b.Emit("CumSum", {counts, b.Int(0)});
  Value* rows = b.Unsqueeze(b.Iota(b.Length(table, 0)), {1});
  return CountSet(b, b.GreaterOrEqual(rows, ends), DType::kInt64);
}

Value* CountByImage(Builder& b, Value* images, Value* counts) {
  return CountSet(b, b.Equal(b.Unsqueeze(b.Iota(b.Length(counts, 0)), {1}), images), DType::kInt32);
}

Value* CountSet(Builder& b, Value* flags, DType dtype) {
  return b.Reduce("ReduceSum", b.Cast(flags, dtype), {-1}, false);
}

Value* AtMost(Builder& b, Value* x, int64_t limit) {
  return limit < 0 ? b.Length(x, -1) : b.Min(b.Length(x, -1), limit);
}

Ranking Largest(Builder& b, Value* x, Value* count) {
  const Values top = b.EmitMany("TopK", {x, count}, {{"axis", x->Axis(-1)}}, 2);
  return {top[0], top[1]};
}

Ranking StablyLargest(Builder& b, Value* x, Value* count) {
  const Dim known = count->elements ? count->elements->at(0) : Dim();
  Shape shape = x->shape();
  shape.at(x->Axis(-1)) = known.is_length() ? known : b.model().symbols().Fresh();
  const Values top = b.EmitForeign(kCompositeDomain, kStableTopK, {x, count}, {},
                                   {{x->dtype(), shape}, {DType::kInt64, shape}});
  return {top[0], top[1]};
}

Value* RisingOrder(Builder& b, Value* x) {
  return b.EmitMany("TopK", {x, b.Length(x, -1)}, {{"axis", x->Axis(-1)}, {"largest", 0}}, 2)[1];
}

Value* Pick(Builder& b, Value* x, Value* places) {
  return b.Emit("GatherElements", {x, places}, {{"axis", x->Axis(-1)}});
}

Value* FlatPlaces(Builder& b, Value* places, Value* x) {
  if (x->dim(0) == 1) return places;
  Value* images = b.Iota(b.Length(x, 0));
  return b.Add(places, b.Unsqueeze(b.Mul(images, b.Length(x, 1)), Indices(1, places->rank())));
}

Value* WhereSet(Builder& b, Value* x, Value* flags) {
  return b.Emit("GatherND", {x, b.Transpose(b.Emit("NonZero", {flags}), {1, 0})});
}

}  // namespace p2o
