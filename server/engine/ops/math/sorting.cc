#include <limits>

#include "engine/ops/features.h"
#include "engine/ops/math/elementary.h"
#include "engine/ops/math/families.h"
#include "engine/ops/math/lines.h"
#include "engine/ops/reshaping.h"

namespace p2o {
namespace {

// These return values and then indices. Equal elements keep their order, as in Paddle's stable sort. Its
// other sorts leave their order to the C++ library.

bool IsFilled(Dim dim) { return dim.is_number() && dim.value() > 0; }

Value* Pick(Builder& b, Value* x, Value* indices, int64_t axis) {
  return b.Emit("GatherElements", {x, indices}, {{"axis", axis}});
}

// Paddle puts NaN above infinity, and ONNX gives it no place. So both move down by one for the comparison.
Value* SortKeys(Builder& b, Value* x) {
  if (!IsFloat(x->dtype())) return x;
  Value* wide = AsWideFloat(b, x);
  return b.Where(IsNan(b, wide), std::numeric_limits<double>::infinity(),
                 b.Min(wide, LargestFinite(wide->dtype())));
}

Values FirstInOrder(Builder& b, Value* x, Value* count, int64_t axis, bool descending) {
  // A runtime's TopK crashes if an axis before its own is empty.
  const int64_t place = std::ranges::all_of(std::span(x->shape()).first(axis), IsFilled) ? axis : 0;
  Value* keys = b.MoveAxis(SortKeys(b, x), axis, place);
  const Values first = b.EmitMany("TopK", {keys, count}, {{"axis", place}, {"largest", descending}}, 2);
  Value* indices = b.MoveAxis(first[1], place, axis);
  return {Pick(b, x, indices, axis), indices};
}

Values Sorted(Builder& b, Value* x, int64_t axis) {
  return FirstInOrder(b, x, b.Length(x, axis), axis, false);
}

// Paddle fills the k places of a line without elements with NaN, as its type holds it, and the index 0.
Values FirstOrFillers(Builder& b, Value* x, Value* k, int64_t axis, bool descending) {
  Value* is_empty = b.Equal(b.Length(x, axis), 0);
  std::vector<int64_t> at_end(2 * x->rank());
  at_end[x->rank() + axis] = 1;
  const Operand filler = IsFloat(x->dtype())           ? Operand(std::numeric_limits<double>::quiet_NaN())
                         : x->dtype() == DType::kInt32 ? Operand(INT32_MIN)
                                                       : Operand(INT64_MIN);
  Value* pads = b.Mul(b.Ints(at_end), b.Where(is_empty, k, 0));
  Value* padded = b.Emit("Pad", {x, pads, b.Scalar(filler, x->dtype())});
  padded->type = x->type;
  padded->type.shape->at(axis) = b.model().symbols().Fresh();
  const Values first = FirstInOrder(b, padded, k, axis, descending);
  return {first[0], b.Where(is_empty, 0, first[1])};
}

Values TopK(const Op& op, Builder& b) {
  op.Ignore({"sorted"});  // Sorted is one of the orders that an unsorted result may have.
  Value* k = b.AsVector(op.Scalar("k", DType::kInt64));
  return AlongAxis(b, op.Input("x"), op.Int("axis", -1), [&](Value* x, int64_t axis) {
    const bool may_be_empty = !IsFilled(x->dim(axis)) && !HoldsFeatures(x);
    return (may_be_empty ? FirstOrFillers : FirstInOrder)(b, x, k, axis, op.Bool("largest", true));
  });
}

Values Argsort(const Op& op, Builder& b) {
  op.Ignore({"stable"});  // ONNX's sort always is.
  return AlongAxis(b, op.Input("x"), op.Int("axis"), [&](Value* x, int64_t axis) {
    return FirstInOrder(b, x, b.Length(x, axis), axis, op.Bool("descending"));
  });
}

// For an operator that chooses one element of each line. `choose` leaves the axis in, with a length of 1.
Values OnePerLine(const Op& op, Builder& b, const std::function<Values(Value*, int64_t)>& choose) {
  const bool keep_dims = op.Bool("keepdim");
  return AlongAxis(b, op.Input("x"), op.Int("axis"), [&](Value* x, int64_t axis) {
    Values chosen = choose(x, axis);
    for (Value*& part : chosen) part = keep_dims ? part : b.Squeeze(part, {axis});
    return chosen;
  });
}

Values KthValue(const Op& op, Builder& b) {
  const int64_t k = op.Int("k");
  if (k < 1) throw MalformedGraph("its k is not positive");
  return OnePerLine(op, b, [&](Value* x, int64_t axis) {
    Values smallest = FirstInOrder(b, x, b.Ints({k}), axis, false);
    for (Value*& part : smallest) part = b.Slice(part, {axis}, {k - 1}, {k});
    return smallest;
  });
}

// The smallest of the most frequent values, at its last place: the end of the first longest run once sorted.
Values Mode(const Op& op, Builder& b) {
  return OnePerLine(op, b, [&](Value* x, int64_t axis) -> Values {
    const Values sorted = Sorted(b, x, axis);
    Value* iota = b.Iota(b.Length(x, axis));
    Value* positions = LaidAlong(b, iota, x, axis);
    Value* repeats = b.Equal(sorted[0], b.Gather(sorted[0], b.Sub(iota, 1), axis));
    const auto latest = [&](const Values& earlier, const Values& later) {
      return b.Max(earlier[0], later[0]);
    };
    Value* run_starts = Scan(b, b.Where(repeats, 0, positions), axis, latest).front();
    Value* end = b.Emit("ArgMax", {b.Sub(positions, run_starts)}, {{"axis", axis}, {"keepdims", 1}});
    return {Pick(b, sorted[0], end, axis), Pick(b, sorted[1], end, axis)};
  });
}

// Medians along the last axis, which stays in. NaN is left out, or else is the result.
Values MediansOfLines(Builder& b, Value* x, bool averages, bool skips_nan) {
  const int64_t axis = x->rank() - 1;
  // One more NaN sorts last, and is the median of an empty line.
  Value* padded = x;
  if (IsFloat(x->dtype()) && !IsFilled(x->dim(axis))) {
    Value* shape = b.Concat({b.ShapeOf(x, 0, axis), b.Ints({1})});
    padded = b.Concat({x, b.Full(shape, std::numeric_limits<double>::quiet_NaN(), x->dtype())}, axis);
  }
  const Values sorted = Sorted(b, padded, axis);
  Value* count = b.Reduce("ReduceSum", b.Cast(b.Not(IsNan(b, x)), DType::kInt64), {axis}, true);
  Value* lower = b.Div(b.Sub(count, 1), 2);  // This rounds towards 0, so a line of NaN gives its first.
  Value* upper = b.Div(count, 2);
  if (!skips_nan) {
    Value* has_nan = b.Less(count, b.Length(x, axis));
    lower = b.Where(has_nan, count, lower);
    upper = b.Where(has_nan, count, upper);
  }
  Value* low = Pick(b, sorted[0], lower, axis);
  if (!averages) return {low, Pick(b, sorted[1], lower, axis)};
  return b.Where(b.Equal(lower, upper), low, b.Div(b.Add(low, Pick(b, sorted[0], upper, axis)), 2));
}

template <bool SkipsNan>
Values Median(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  std::vector<int64_t> axes = op.Ints("axis");
  if (axes.empty() || x->rank() == 0) axes = Indices(0, x->rank());
  for (int64_t& axis : axes) axis = x->Axis(axis);
  std::vector<int64_t> order = Indices(0, x->rank());
  std::erase_if(order, [&](int64_t axis) { return std::ranges::contains(axes, axis); });
  const int64_t kept = std::ssize(order);
  order.append_range(axes);
  Value* lines = MergeAxes(b, b.Transpose(x, order), kept, x->rank());
  Values medians = MediansOfLines(b, lines, op.Choice("mode", {"avg", "min"}) == "avg", SkipsNan);
  if (!op.Bool("keepdim")) axes.clear();
  for (Value*& part : medians) part = b.Unsqueeze(b.Squeeze(part, {kept}), axes);
  return medians;
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"argsort", Argsort},
    {"kthvalue", KthValue},
    {"median", Median<false>},
    {"mode", Mode},
    {"nanmedian", Median<true>},
    {"topk", TopK},
});

}  // namespace

Lowerings SortingLowerings() { return kLowerings; }

}  // namespace p2o
