#include "engine/ops/language/attention.h"
#include "engine/ops/language/families.h"
#include "engine/ops/language/packed_sequences.h"
#include "engine/ops/language/steps.h"
#include "engine/ops/reshaping.h"

// With more keys than queries, causal attention starts at the first key in Paddle's FlashAttention 2, as in
// its unfused formula. FlashAttention 3 ends at the last key instead.

namespace p2o {
namespace {

Attention Operands(const Op& op, int64_t rank) {
  return {.q = InputOfRank(op, "q", rank), .k = InputOfRank(op, "k", rank), .v = InputOfRank(op, "v", rank)};
}

// [..., groups + 2, heads, width] holds the queries, then the keys and the values.
Attention OperandsInOne(const Op& op, Builder& b, int64_t rank) {
  Value* qkv = InputOfRank(op, "qkv", rank);
  const int64_t axis = rank - 3;
  const auto part = [&](int64_t start, int64_t end) {
    return MergeAxes(b, b.Slice(qkv, {axis}, {start}, {end}), axis, axis + 2);
  };
  return {.q = part(0, -2), .k = part(-2, -1), .v = part(-1, kToEnd)};
}

// Returns the mask. A causal attention does not heed one.
Value* ReadVersion2(const Op& op, Builder& b, Attention& attention) {
  op.Ignore({"fixed_seed_offset", "rng_name", "return_softmax"});  // These serve the dropout.
  DropoutRate(op, "dropout");
  attention.is_causal = op.Bool("causal");
  Value* mask = op.OptionalInput("attn_mask");
  if (!mask || attention.is_causal) return nullptr;
  return mask->rank() > 4 ? MergeAxes(b, mask, 0, mask->rank() - 3) : mask;
}

Value* Dense(const Op& op, Builder& b, Attention attention) {
  attention.bias = ReadVersion2(op, b, attention);
  return Attend(b, attention);
}

Values FlashAttention(const Op& op, Builder& b) { return Dense(op, b, Operands(op, 4)); }

Values QkvPacked(const Op& op, Builder& b) { return Dense(op, b, OperandsInOne(op, b, 5)); }

// In a padded tensor each sequence has the room of the longest.
PackedSequences SequencesOf(const Op& op, Builder& b, Value* x, std::string_view side) {
  Value* bounds = op.Input(Format("cu_seqlens_{}", side));
  const std::string longest = Format("max_seqlen_{}", side);
  op.Ignore({longest});  // Otherwise the bounds tell it.
  if (!op.Bool("varlen_padded", false)) return {b, x, bounds};
  Value* rooms = b.Mul(b.Iota(b.Length(b.AsVector(bounds), 0)), op.Scalar(longest, DType::kInt64));
  return {b, x, rooms, LengthsBetween(b, bounds)};
}

Value* OfVaryingLengths(const Op& op, Builder& b, Attention attention) {
  const PackedSequences queries = SequencesOf(op, b, attention.q, "q");
  PadOperands(b, attention, queries, SequencesOf(op, b, attention.k, "k"));
  attention.scale = op.Float("scale");
  attention.TakeCornerAsBias(b, ReadVersion2(op, b, attention));
  return queries.Packed(Attend(b, attention));
}

Values Unpadded(const Op& op, Builder& b) { return OfVaryingLengths(op, b, Operands(op, 3)); }

Values VarlenQkvPacked(const Op& op, Builder& b) { return OfVaryingLengths(op, b, OperandsInOne(op, b, 4)); }

// For each key, the operand names up to two runs of queries that do not see it.
void HideRows(const Op& op, Builder& b, Attention& attention, bool is_causal) {
  Value* table = op.Input("startend_row_indices");
  table = table->rank() == 3 ? b.Unsqueeze(table, {3}) : InputOfRank(op, "startend_row_indices", 4);
  table = b.Cast(table, DType::kInt64);
  if (table->dim(1) != 1) table = RepeatedForHeads(b, table, 1, attention.q);
  const int64_t count = table->FixedDim(3);
  if (count != (is_causal ? 1 : 2) && count != (is_causal ? 2 : 4))
    throw MalformedGraph(Format("its startend_row_indices cannot have {} bounds for each key", count));
  const Values bounds = b.SplitEvenly(b.Transpose(table, {0, 1, 3, 2}), 2, count);
  Value* rows = b.Unsqueeze(b.Iota(b.Length(attention.q, 1)), {1});
  const auto before = [&](size_t i) { return b.Less(rows, bounds[i]); };
  const auto outside = [&](size_t i) { return b.Or(before(i), b.Not(before(i + 1))); };
  if (is_causal) {
    attention.Restrict(b, count == 1 ? before(0) : outside(0));
  } else {
    attention.Restrict(b, count == 2 ? b.And(before(0), b.Not(before(1))) : b.And(outside(0), outside(2)));
  }
}

Values FlashMask(const Op& op, Builder& b) {
  Attention attention = Operands(op, 4);
  HideRows(op, b, attention, op.Bool("causal"));
  return Dense(op, b, attention);
}

// `surplus` is the number of keys less that of queries.
void ReadVersion3(const Op& op, Builder& b, Attention& attention, bool is_causal, Value* surplus) {
  // These only share out the work.
  op.Ignore({"num_splits", "manual_set_pack_gqa", "pack_gqa", "pack_gqa_", "sm_margin"});
  attention.scale = op.Float("softmax_scale");
  attention.soft_cap = op.Float("softcap", 0);
  const int64_t left = op.Int("window_size_left", -1);
  const int64_t right = op.Int("window_size_right", -1);
  Value* distances = b.Sub(attention.Distances(b), surplus);
  if (left >= 0) attention.Restrict(b, b.GreaterOrEqual(distances, -left));
  if (is_causal || right >= 0) attention.Restrict(b, b.LessOrEqual(distances, is_causal ? 0 : right));
}

Values DenseVersion3(const Op& op, Builder& b, Attention attention) {
  Value* surplus = b.Sub(b.Length(attention.k, 1), b.Length(attention.q, 1));
  ReadVersion3(op, b, attention, op.Bool("is_causal"), surplus);
  return {Attend(b, attention),
          op.IsResultUsed(1) ? b.Transpose(LogSumExp(b, attention), {0, 2, 1}) : nullptr};
}

Values FlashAttention3(const Op& op, Builder& b) { return DenseVersion3(op, b, Operands(op, 4)); }

Values FlashMask3(const Op& op, Builder& b) {
  Attention attention = Operands(op, 4);
  HideRows(op, b, attention, op.Bool("is_causal"));
  return DenseVersion3(op, b, attention);
}

Values Varlen3(const Op& op, Builder& b) {
  op.Ignore({"max_seqlen_q", "max_seqlen_k"});  // The bounds tell them.
  Attention attention = Operands(op, 3);
  const PackedSequences queries(b, attention.q, op.Input("cu_seqlens_q"), op.OptionalInput("seqused_q"));
  const PackedSequences keys(b, attention.k, op.Input("cu_seqlens_k"), op.OptionalInput("seqused_k"));
  PadOperands(b, attention, queries, keys);
  ReadVersion3(op, b, attention, op.Bool("causal"), PerSample(b, b.Sub(keys.lengths(), queries.lengths())));
  return {queries.Packed(Attend(b, attention)),
          op.IsResultUsed(1) ? b.Transpose(queries.Packed(LogSumExp(b, attention)), {1, 0}) : nullptr};
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"flash_attn", FlashAttention},
    {"flash_attn_qkvpacked", QkvPacked},
    {"flash_attn_unpadded", Unpadded},
    {"flash_attn_v3", FlashAttention3},
    {"flash_attn_v3_varlen", Varlen3},
    {"flash_attn_varlen_qkvpacked", VarlenQkvPacked},
    {"flashmask_attention", FlashMask},
    {"flashmask_attention_v2", FlashMask3},
});

}  // namespace

Lowerings FlashAttentionLowerings() { return kLowerings; }

}  // namespace p2o
