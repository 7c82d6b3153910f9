#include <utility>

#include "engine/base/checked_math.h"
#include "engine/ops/reshaping.h"
#include "engine/ops/tensor/families.h"

namespace p2o {
namespace {

Values Concat(const Op& op, Builder& b) { return b.Concat(op.Inputs("x"), op.Int("axis")); }

Values Stack(const Op& op, Builder& b) { return Stacked(b, op.Inputs("x"), op.Int("axis")); }

Values Split(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  const int64_t axis = op.Int("axis");
  Value* sections = op.Vector("sections");
  if (const int64_t parts = op.Int("num", 0); parts > 0) {
    if (std::cmp_not_equal(parts, op.result_count()))
      throw MalformedGraph("num differs from the number of results");
    return b.SplitEvenly(x, axis, parts);
  }
  if (std::cmp_not_equal(sections->FixedDim(0), op.result_count()))
    throw MalformedGraph("the sections and the results differ in number");
  // One section may be -1, for what the others leave.
  Value* is_rest = b.Less(sections, 0);
  if (is_rest->AsInts() != std::vector<int64_t>(sections->FixedDim(0), 0)) {
    Value* taken = b.Int(1);
    for (Value* section : b.SplitEvenly(sections, 0, sections->FixedDim(0))) taken = b.Add(taken, section);
    sections = b.Where(is_rest, b.Sub(b.Length(x, axis), taken), sections);
  }
  return b.Split(x, axis, sections);
}

Values TakeApart(const Op& op, Builder& b, Value* x) {
  const int64_t axis = op.Int("axis");
  Values parts(op.result_count());
  for (int64_t i = 0; i < std::ssize(parts); ++i) {
    if (op.IsResultUsed(i)) parts[i] = b.Gather(x, b.Int(i), axis);
  }
  return parts;
}

Values Unbind(const Op& op, Builder& b) { return TakeApart(op, b, op.Input("input")); }

Values Unstack(const Op& op, Builder& b) {
  op.Ignore({"num"});  // It repeats the number of results.
  return TakeApart(op, b, op.Input("x"));
}

// The same columns of each matrix. A negative length means all that follow the start.
Values ColumnsOfEach(const Op& op, Builder& b) {
  const int64_t start = op.Int("start_index");
  const int64_t length = op.Int("length");
  const int64_t end = length < 0 ? kToEnd : CheckedAdd(start, length);
  Values parts = op.Inputs("x");
  for (Value*& part : parts) part = b.Slice(part, {1}, {start}, {start < 0 && end == 0 ? kToEnd : end});
  return parts;
}

Values PartialConcat(const Op& op, Builder& b) { return b.Concat(ColumnsOfEach(op, b), 1); }

Values PartialSum(const Op& op, Builder& b) {
  const Values parts = ColumnsOfEach(op, b);
  Value* sum = parts.at(0);
  for (size_t i = 1; i < parts.size(); ++i) sum = b.Add(sum, parts[i]);
  return sum;
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"concat", Concat},
    {"partial_concat", PartialConcat},
    {"partial_sum", PartialSum},
    {"split", Split},
    {"split_with_num", Split},
    {"stack", Stack},
    {"unbind", Unbind},
    {"unstack", Unstack},
});

}  // namespace

Lowerings JoiningLowerings() { return kLowerings; }

}  // namespace p2o
