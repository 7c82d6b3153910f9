#include "engine/ops/language/packed_sequences.h"

#include "engine/ops/reshaping.h"

namespace p2o {
namespace {

Value* AsIndices(Builder& b, Value* x) { return b.AsVector(b.Cast(x, DType::kInt64)); }

}  // namespace

PackedSequences::PackedSequences(Builder& b, Value* packed, Value* bounds, Value* lengths)
    : b_(b),
      tokens_(b.Length(packed, 0)),
      starts_(b.Slice(AsIndices(b, bounds), {0}, {0}, {-1})),
      lengths_(lengths ? AsIndices(b, lengths) : LengthsBetween(b, bounds)),
      // Packed needs a row to gather from, and Padded a token.
      longest_(b.Min(b.Max(b.Reduce("ReduceMax", lengths_, {0}, true), 1), tokens_)) {}

Value* PackedSequences::Padded(Value* x) const {
  Value* steps = b_.Min(b_.Iota(longest_), b_.Unsqueeze(b_.Sub(lengths_, 1), {1}));
  return b_.Gather(x, b_.Max(b_.Add(b_.Unsqueeze(starts_, {1}), steps), 0));
}

Value* PackedSequences::Packed(Value* padded) const {
  Value* tokens = b_.Iota(tokens_);
  Value* owners = b_.Max(b_.Sub(BoundsPassed(b_, starts_, tokens), 1), 0);
  Value* steps = b_.Sub(tokens, b_.Gather(starts_, owners));
  Value* is_inside = b_.And(b_.Greater(steps, -1), b_.Less(steps, b_.Gather(lengths_, owners)));
  Value* rows = b_.Mul(b_.Add(b_.Mul(owners, longest_), steps), b_.Cast(is_inside, DType::kInt64));
  Value* y = b_.Gather(MergeAxes(b_, padded, 0, 2), rows);
  return b_.Where(b_.Unsqueeze(is_inside, Indices(1, y->rank())), y, 0);
}

void PadOperands(Builder& b, Attention& attention, const PackedSequences& queries,
                 const PackedSequences& keys) {
  attention.q = queries.Padded(attention.q);
  attention.k = keys.Padded(attention.k);
  attention.v = keys.Padded(attention.v);
  attention.Restrict(b, b.Less(b.Iota(b.Length(attention.k, 1)), PerSample(b, keys.lengths())));
}

Value* LengthsBetween(Builder& b, Value* bounds) {
  bounds = AsIndices(b, bounds);
  return b.Sub(b.Slice(bounds, {0}, {1}, {kToEnd}), b.Slice(bounds, {0}, {0}, {-1}));
}

Value* BoundsPassed(Builder& b, Value* bounds, Value* places) {
  Value* is_passed = b.LessOrEqual(bounds, b.Unsqueeze(places, {-1}));
  return b.Reduce("ReduceSum", b.Cast(is_passed, DType::kInt64), {-1}, false);
}

}  // namespace p2o
