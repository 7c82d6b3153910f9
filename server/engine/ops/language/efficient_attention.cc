#include "engine/ops/language/attention.h"
#include "engine/ops/language/families.h"
#include "engine/ops/language/packed_sequences.h"
#include "engine/ops/language/steps.h"

namespace p2o {
namespace {

// Without bounds the operands are a batch. With them they are a batch of one, which holds the sequences.
Values MemoryEfficient(const Op& op, Builder& b) {
  op.Ignore({"max_seqlen_q", "max_seqlen_k"});  // The bounds tell them.
  DropoutRate(op, "dropout_p");
  Attention attention{
      .q = InputOfRank(op, "query", 4), .k = InputOfRank(op, "key", 4), .v = InputOfRank(op, "value", 4)};
  if (const double scale = op.Float("scale"); scale >= 0) attention.scale = scale;
  std::optional<PackedSequences> queries;
  if (op.IsTensor("cu_seqlens_q")) {
    for (Value** x : {&attention.q, &attention.k, &attention.v}) *x = b.Squeeze(*x, {0});
    queries.emplace(b, attention.q, op.Input("cu_seqlens_q"));
    PadOperands(b, attention, *queries,
                {b, attention.k, op.Input("cu_seqlens_k"), op.OptionalInput("seqlen_k")});
    attention.TakeCornerAsBias(b, op.OptionalInput("bias"));
  } else {
    attention.bias = op.OptionalInput("bias");
  }
  attention.is_causal = op.Bool("causal");
  if (Value* diagonal = op.OptionalInput("causal_diagonal"); diagonal && attention.is_causal) {
    attention.is_causal = false;
    attention.Restrict(b, b.LessOrEqual(attention.Distances(b), PerSample(b, diagonal)));
  }
  Value* y = Attend(b, attention);
  return queries ? b.Unsqueeze(queries->Packed(y), {0}) : y;
}

Attention WithHeadsFirst(const Op& op, Builder& b, const std::array<std::string_view, 3>& names) {
  const auto operand = [&](size_t i) { return SwapHeadsAndTokens(b, InputOfRank(op, names.at(i), 4)); };
  return {.q = operand(0), .k = operand(1), .v = operand(2)};
}

Values VariableLength(const Op& op, Builder& b) {
  Attention attention = WithHeadsFirst(op, b, {"query", "key", "value"});
  attention.scale = op.Float("scale");
  attention.is_causal = op.Bool("causal");
  attention.TakeCornerAsBias(b, op.OptionalInput("mask"));
  // The lengths may be those of a larger batch.
  const auto lengths = [&](std::string_view name) {
    return PerSample(b, b.Slice(b.AsVector(op.Input(name)), {0}, {0}, b.Length(attention.q, 0)));
  };
  Value* key_count = b.Add(lengths("kv_seq_lens"), op.Int("pre_cache_length", 0));
  attention.Restrict(b, b.Less(b.Iota(b.Length(attention.k, 1)), key_count));
  attention.Restrict(b, b.Less(b.Unsqueeze(b.Iota(b.Length(attention.q, 1)), {1}), lengths("seq_lens")));
  return SwapHeadsAndTokens(b, Attend(b, attention));
}

// [batch, heads, tokens, tokens]: the entries that a matrix in compressed rows has.
Value* EntriesOf(Builder& b, Value* offsets, Value* columns, Value* tokens) {
  Value* leading = b.ShapeOf(columns, 0, 2);
  const auto marked = [&](Value* length, Value* places, const char* reduction) {
    return b.Emit("ScatterElements",
                  {b.Full(b.Concat({leading, length}), 0, DType::kInt32), places,
                   b.Full(b.ShapeOf(places), 1, DType::kInt32)},
                  {{"axis", 2}, {"reduction", reduction}});
  };
  Value* ends = marked(b.Add(b.Length(columns, 2), 1), b.Slice(offsets, {2}, {1}, {kToEnd}), "add");
  Value* rows = b.Cast(b.Emit("CumSum", {b.Slice(ends, {2}, {0}, {-1}), b.Int(2)}), DType::kInt64);
  // Columns after the last row's end fall into one more row.
  Value* size = b.Mul(tokens, tokens);
  Value* entries = marked(b.Add(size, tokens), b.Add(b.Mul(rows, tokens), columns), "none");
  return b.Greater(b.Reshape(b.Slice(entries, {2}, {0}, size), b.Concat({leading, tokens, tokens})), 0);
}

Values Sparse(const Op& op, Builder& b) {
  Attention attention = WithHeadsFirst(op, b, {"q", "k", "v"});
  attention.visible =
      EntriesOf(b, b.Cast(InputOfRank(op, "offset", 3), DType::kInt64),
                b.Cast(InputOfRank(op, "columns", 3), DType::kInt64), b.Length(attention.q, 1));
  if (Value* mask = op.OptionalInput("key_padding_mask"))
    attention.Restrict(b, b.Unsqueeze(b.Cast(mask, DType::kBool), {1, 2}));
  if (Value* mask = op.OptionalInput("attn_mask")) attention.Restrict(b, b.Cast(mask, DType::kBool));
  return SwapHeadsAndTokens(b, Attend(b, attention));
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"memory_efficient_attention", MemoryEfficient},
    {"sparse_attention", Sparse},
    {"variable_length_memory_efficient_attention", VariableLength},
});

}  // namespace

Lowerings EfficientAttentionLowerings() { return kLowerings; }

}  // namespace p2o
