// Greedy CTC decoding: dropping the blanks and the repeats from each sequence of tokens.

#include "engine/ops/detection/ragged.h"
#include "engine/ops/reshaping.h"
#include "engine/ops/sequence/families.h"
#include "engine/ops/sequence/sequences.h"

namespace p2o {
namespace {

// `tokens` is [sequences, steps]. Paddle takes the token before the first for -1.
Value* IsKept(const Op& op, Builder& b, Value* tokens) {
  Value* is_dropped = b.Equal(tokens, op.Int("blank"));
  if (op.Bool("merge_repeated")) {
    Value* start = b.Full(b.Concat({b.Length(tokens, 0), b.Ints({1})}), -1, tokens->dtype());
    is_dropped = b.Or(is_dropped, b.Equal(tokens, b.Slice(b.Concat({start, tokens}, 1), {1}, {0}, {-1})));
  }
  return b.Not(is_dropped);
}

// Each row keeps its width, with its tokens moved to the front.
Values AlignPadded(const Op& op, Builder& b) {
  Value* x = op.Input("input");
  Value* tokens = AsMatrix(b, x, 1);
  Value* width = b.Length(tokens, 1);
  Value* steps = b.Iota(width);
  Value* is_kept = b.And(IsKept(op, b, tokens), b.Less(steps, b.Unsqueeze(op.Vector("input_length"), {1})));
  Value* lengths = b.Unsqueeze(CountSet(b, is_kept, DType::kInt64), {1});
  Value* order = RisingOrder(b, b.Where(is_kept, steps, b.Add(steps, width)));
  Value* aligned = b.Where(b.Less(steps, lengths), Pick(b, tokens, order), op.Int("padding_value"));
  return {x->rank() == 2 ? aligned : b.Reshape(aligned, b.ShapeOf(x)), b.Cast(lengths, x->dtype())};
}

// The result is one column, which holds a lone -1 if nothing is kept. The last one is the new counts.
Values CtcAlign(const Op& op, Builder& b) {
  if (op.IsTensor("input_length")) return AlignPadded(op, b);
  op.Ignore({"padding_value"});  // A table has no padding.
  Value* column = b.AsVector(op.Input("input"));
  const Sequences sequences(op, b, column);
  Value* tokens = sequences.ToBatch(column, op.Int("blank"));
  Value* is_kept = IsKept(op, b, tokens);
  Value* kept = WhereSet(b, tokens, is_kept);
  Value* marked = b.Concat({kept, b.Full({1}, -1, kept->dtype())});
  return {b.Unsqueeze(b.Slice(marked, {0}, {0}, b.Max(b.Length(kept, 0), 1)), {1}), nullptr,
          CountSet(b, is_kept, DType::kInt64)};
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"ctc_align", CtcAlign},
});

}  // namespace

Lowerings CtcLowerings() { return kLowerings; }

}  // namespace p2o
