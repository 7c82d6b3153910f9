#include "engine/ops/sequence/sequences.h"

#include "engine/ops/detection/ragged.h"
#include "engine/ops/reshaping.h"

namespace p2o {

Sequences::Sequences(const Op& op, Builder& b, Value* table)
    : b_(b), lengths_(ReadCounts(op, b, "counts", table)), longest_(op.OptionalInput("steps")) {
  if (is_one()) {
    lengths_ = longest_ = b.Length(table, 0);
  } else if (!longest_) {
    is_ragged_ = true;
    longest_ = b.Reduce("ReduceMax", lengths_, {0}, true);
  }
}

Value* Sequences::ToBatch(Value* table, const Operand& fill) const {
  if (is_one()) return b_.Unsqueeze(table, {0});
  Value* step = b_.ShapeOf(table, 1, kToEnd);
  if (!is_ragged_) return b_.Reshape(table, b_.Concat({count(), longest_, step}));
  Value* spare = b_.Expand(b_.Scalar(fill, table->dtype()), b_.Concat({b_.Ints({1}), step}));
  Value* rows = b_.Add(b_.Unsqueeze(b_.Sub(Ends(), lengths_), {1}), b_.Iota(longest_));
  return b_.Gather(b_.Concat({table, spare}), b_.Where(IsInside(), rows, b_.Length(table, 0)));
}

Value* Sequences::ToTable(Value* batch) const {
  if (is_one()) return b_.Squeeze(batch, {0});
  return is_ragged_ ? WhereSet(b_, batch, IsInside()) : MergeAxes(b_, batch, 0, 2);
}

Value* Sequences::ToTimeMajor(Value* table) const {
  return is_one() ? b_.Unsqueeze(table, {1}) : b_.MoveAxis(ToBatch(table), 1, 0);
}

Value* Sequences::FromTimeMajor(Value* batch) const {
  return is_one() ? b_.Squeeze(batch, {1}) : ToTable(b_.MoveAxis(batch, 0, 1));
}

Value* Sequences::IsInside() const { return b_.Less(b_.Iota(longest_), b_.Unsqueeze(lengths_, {1})); }

Value* Sequences::Reversed(Value* table) const {
  if (is_one()) return b_.Slice(table, {0}, {-1}, {kToFront}, {-1});
  return b_.Gather(table, ToTable(b_.Sub(b_.Unsqueeze(b_.Sub(Ends(), 1), {1}), b_.Iota(longest_))));
}

Value* Sequences::Reduce(std::string_view op, Value* table, double neutral) const {
  return is_one() ? b_.Reduce(op, table, {0}, true) : b_.Reduce(op, ToBatch(table, neutral), {1}, false);
}

Value* Sequences::First(Value* table) const {
  return is_one() ? b_.Gather(table, b_.Ints({0})) : b_.Gather(ToBatch(table), b_.Int(0), 1);
}

Value* Sequences::Last(Value* table) const {
  return b_.Gather(table, is_one() ? b_.Ints({-1}) : b_.Max(b_.Sub(Ends(), 1), 0));
}

Value* Sequences::Ends() const { return b_.Emit("CumSum", {lengths_, b_.Int(0)}); }

void RequireSavedBatch(const Op& op, const Value* batch) {
  if (op.Bool("must_be_one_sequence", false) && batch->dim(0) != 1)
    throw Unsupported("it was saved for one sequence, and no other batch size is supported");
}

}  // namespace p2o
