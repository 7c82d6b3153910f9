#include "engine/decompose/stable_sorting.h"

#include <algorithm>

#include "engine/decompose/large_integers.h"
#include "engine/graph/rearrangement.h"

namespace p2o {
namespace {

using enum DType;

// All of these work along the last axis.
Values Best(Builder& b, Value* x, Value* count, bool largest) {
  return b.EmitMany("TopK", {x, count}, {{"axis", x->rank() - 1}, {"largest", largest}}, 2);
}

Value* Pick(Builder& b, Value* x, Value* places) {
  return b.Emit("GatherElements", {x, places}, {{"axis", x->rank() - 1}});
}

Value* WithLeadingZero(Builder& b, Value* x) {
  std::vector<int64_t> pads(2 * x->rank());
  pads[x->rank() - 1] = 1;
  return b.Emit("Pad", {x, b.Ints(pads)});
}

// For each sorted element, how many runs of equal ones have begun.
Value* RunNumbers(Builder& b, Value* sorted) {
  Value* before = b.Slice(WithLeadingZero(b, sorted), {-1}, {0}, {-1});
  Value* begins = b.Cast(b.Not(ExactlyEqual(b, sorted, before)), kInt64);
  return b.Emit("CumSum", {begins, b.Int(sorted->rank() - 1)});
}

// The places of the best elements. Equal ones are in their first order, but others are not sorted.
Value* Winners(Builder& b, Value* x, Value* best, Value* count, bool largest) {
  Value* last = b.Slice(WithLeadingZero(b, best), {-1}, {-1}, {kToEnd});
  Value* wins = b.Cast(largest ? ExactlyLess(b, last, x) : ExactlyLess(b, x, last), kInt64);
  Value* ties = b.Cast(ExactlyEqual(b, x, last), kInt64);
  Value* length = b.Length(x, -1);
  Value* head_start = b.Mul(b.Add(b.Mul(wins, 2), ties), length);
  return Best(b, b.Sub(b.Iota(length), head_start), count, false)[1];
}

// Whether the square of a count is known to fit int32.
bool IsFew(const Value* count, int steps_left = 4) {
  if (const auto number = count->AsReal()) return *number <= 46'000;
  const Node* source = count->producer();
  if (!source || steps_left == 0) return false;
  const auto is_few = [&](const Value* x) { return IsFew(x, steps_left - 1); };
  if (source->Is("Min")) return std::ranges::any_of(source->inputs(), is_few);
  return OnlyReshapes(*source) && is_few(source->input(0));
}

// Sorts `order` within each run of equal keys. A key is a run's number and then an element of `order`, which
// goes in two digits if the whole might not fit int32.
Value* SortWithinRuns(Builder& b, Value* sorted, Value* order, Value* count) {
  if (IsFew(count))
    return Pick(b, order, Best(b, b.Add(b.Mul(RunNumbers(b, sorted), count), order), count, false)[1]);
  Value* base = b.Cast(b.Div(0x1p30, b.Cast(b.Add(count, 1), kFloat32)), kInt64);
  base = b.Min(base, 1 << 20);
  for (const bool is_high : {true, false}) {
    Value* high = b.Div(order, base);
    Value* digit = is_high ? b.Min(high, b.Sub(base, 1)) : b.Sub(order, b.Mul(high, base));
    const Values step = Best(b, b.Add(b.Mul(RunNumbers(b, sorted), base), digit), count, false);
    sorted = step[0];
    order = Pick(b, order, step[1]);
  }
  return order;
}

}  // namespace

bool GivesPlaces(const Node& top) { return top.input(0)->type.shape && !top.output(1)->uses().empty(); }

void BreakTiesByPlace(Node& top, Builder& b) {
  const int64_t axis = top.input(0)->Axis(top.Int("axis", -1));
  const bool largest = top.Int("largest", 1) != 0;
  Value* count = top.input(1);
  Value* x = b.MoveAxis(top.input(0), axis, -1);
  const bool takes_all = count->elements && count->elements->front() == x->dim(-1);
  Value* winners = takes_all ? nullptr : Winners(b, x, Best(b, x, count, largest)[0], count, largest);
  const Values sorted = Best(b, winners ? Pick(b, x, winners) : x, count, largest);
  Value* order = SortWithinRuns(b, sorted[0], sorted[1], count);
  Value* values = b.MoveAxis(sorted[0], -1, axis);
  ReplaceNode(top, {values, b.MoveAxis(winners ? Pick(b, winners, order) : order, -1, axis)});
}

}  // namespace p2o
