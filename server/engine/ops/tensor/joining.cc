#include <optional>
#include <utility>

#include "engine/base/checked_math.h"
#include "engine/ops/computed_axis.h"
#include "engine/ops/reshaping.h"
#include "engine/ops/tensor/families.h"

namespace p2o {
namespace {

// False if fixed lengths differ on another axis.
bool MayJoinOn(const Values& parts, int64_t axis) {
  for (int64_t other = 0; other < parts.front()->rank(); ++other) {
    std::optional<Dim> fixed;
    for (const Value* part : parts) {
      if (other == axis || !part->dim(other).is_number()) continue;
      if (fixed && *fixed != part->dim(other)) return false;
      fixed = part->dim(other);
    }
  }
  return true;
}

Values Concat(const Op& op, Builder& b) {
  const Values parts = op.Inputs("x");
  const auto join = [&](int64_t axis) -> Values { return b.Concat(parts, axis); };
  Value* axis = op.Scalar("axis", DType::kInt64);
  if (axis->constant) return join(op.Int("axis"));
  return OnComputedAxis(b, axis, parts.at(0)->rank(), [&](int64_t i) { return MayJoinOn(parts, i); }, join);
}

Values Stack(const Op& op, Builder& b) { return Stacked(b, op.Inputs("x"), op.Int("axis")); }

Values SplitOn(const Op& op, Builder& b, int64_t axis) {
  Value* x = op.Input("x");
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
    if (sections->constant) {
      taken = b.Int(std::ranges::fold_left(sections->constant->Ints(), int64_t{1}, CheckedAdd));
    } else {
      for (Value* section : b.SplitEvenly(sections, 0, sections->FixedDim(0))) taken = b.Add(taken, section);
    }
    sections = b.Where(is_rest, b.Sub(b.Length(x, axis), taken), sections);
  }
  return b.Split(x, axis, sections);
}

// False if the parts cannot add up to the length.
bool MaySplit(const Op& op, Dim length) {
  if (!length.is_number()) return true;
  if (const int64_t parts = op.Int("num", 0); parts > 0) return length.value() % parts == 0;
  const auto sections = op.Vector("sections")->AsInts();
  if (!sections) return true;
  const int64_t total = std::ranges::fold_left(*sections, int64_t{0}, CheckedAdd);
  return std::ranges::contains(*sections, -1) ? total < length.value() : total == length.value();
}

Values Split(const Op& op, Builder& b) {
  const auto split = [&](int64_t axis) { return SplitOn(op, b, axis); };
  Value* axis = op.Scalar("axis", DType::kInt64);
  if (axis->constant) return split(op.Int("axis"));
  const Value* x = op.Input("x");
  return OnComputedAxis(b, axis, x->rank(), [&](int64_t i) { return MaySplit(op, x->dim(i)); }, split);
}

Values TakeApart(const Op& op, Builder& b, Value* x) {
  const int64_t axis = op.Int("axis");
  Values parts(op.ResultListSize(0));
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
