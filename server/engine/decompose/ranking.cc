#include "engine/decompose/ranking.h"

#include "engine/ops/detection/ragged.h"

namespace p2o {
namespace {

// The equal numbers depend on `x`, or else a runtime would sort them as it loads, by another method.
Value* KeepsOrderOfTies(Builder& b, Value* x) {
  constexpr int64_t kTaken = 8;
  Value* sum = b.Reduce("ReduceSum", x, Indices(0, x->rank()), false);
  Value* equals = b.Expand(sum, {2 * kTaken});
  Value* is_in_place = b.Equal(Largest(b, equals, b.Ints({kTaken})).places, b.Ints(Indices(0, kTaken)));
  return b.Reduce("ReduceMin", b.Cast(is_in_place, DType::kInt32), {0}, false);
}

// The places in `x` of `values`, which are its largest. No two keys are equal.
Value* PlacesByDistinctKeys(Builder& b, Value* x, Value* values, Value* count) {
  // First all that beat the last value, and then the earliest of its equals.
  Value* last = b.Reduce("ReduceMin", values, {-1}, true);
  Value* length = b.AsScalar(b.Length(x, -1));
  Value* grade = b.Where(b.Less(last, x), 0, b.Where(b.Less(x, last), b.Add(length, length), length));
  Value* keys = b.Add(grade, b.Iota(length));
  Value* taken = b.EmitMany("TopK", {keys, count}, {{"axis", x->Axis(-1)}, {"largest", 0}}, 2)[1];
  // Then by value, and each run of equals as it was taken.
  Value* order = Largest(b, Pick(b, x, taken), count).places;
  Value* falls = b.Less(values, b.Gather(values, b.Sub(b.Iota(count), 1), -1));
  Value* runs = b.Emit("CumSum", {b.Cast(falls, DType::kInt64), b.Int(x->Axis(-1))});
  return Pick(b, taken, Pick(b, order, RisingOrder(b, b.Add(b.Mul(runs, count), order))));
}

}  // namespace

Values TopKWithSpareOrder(const Node& node, Builder& b) {
  Values top = PlainTopK(node, b);
  if (top[0]->dim(-1) == 0 || node.output(1)->uses().empty()) return top;
  const auto as_given = [&]() -> Values { return top[1]; };
  const auto by_keys = [&]() -> Values {
    return PlacesByDistinctKeys(b, node.input(0), top[0], node.input(1));
  };
  return {top[0], b.If(KeepsOrderOfTies(b, top[0]), as_given, by_keys).front()};
}

Values PlainTopK(const Node& node, Builder& b) {
  const auto [values, places] = Largest(b, node.input(0), node.input(1));
  return {values, places};
}

}  // namespace p2o
