#include "engine/ops/language/attention.h"
#include "engine/ops/language/families.h"
#include "engine/ops/language/rotary_embedding.h"
#include "engine/ops/language/steps.h"
#include "engine/ops/reshaping.h"

// One step of decoding, over a cache of fixed size.

namespace p2o {
namespace {

// Here "NeoX style" means pairs that lie half a row apart.
void Rotate(const Op& op, Builder& b, Attention& attention) {
  Value* tables = op.OptionalInput("rotary_tensor");
  const int64_t parts = op.Int("rotary_emb_dims");
  const bool is_interleaved = !op.Bool("use_neox_rotary_style");
  if (parts == 0) return;
  if (!tables) throw MalformedGraph("it has rotary_emb_dims, but no rotary_tensor");
  if (parts != 1 && !is_interleaved) throw Unsupported("rotary_emb_dims above 1 is not supported");
  Value* shape = b.Concat({b.Ints({2}), b.Length(attention.q, 0), b.Ints({1, 1}), b.Length(attention.q, 3)});
  tables = b.Reshape(tables, shape);
  for (Value** x : {&attention.q, &attention.k})
    *x = Rotated(b, *x, b.Gather(tables, b.Int(0)), b.Gather(tables, b.Int(1)), is_interleaved);
}

// How many tokens each sample has in the cache. A sample with fewer than none is finished.
Value* ReadSteps(const Op& op, Builder& b) {
  if (op.IsTensor("sequence_lengths")) return PerSample(b, op.Input("sequence_lengths"));
  if (!op.IsTensor("src_mask")) throw MalformedGraph("it has neither sequence_lengths nor a src_mask");
  return PerSample(b, b.Sub(b.Length(op.Input("src_mask"), -1), 1));
}

// The cache is [2, batch, heads, tokens, width]. Each head's keys are really [runs, tokens, 16 bytes].
Values MaskedAttention(const Op& op, Builder& b) {
  op.Ignore({"seq_len"});  // The kernel does not read it.
  Value* cache = InputOfRank(op, "cache_kv", 5);
  const int64_t key_heads = cache->FixedDim(2);
  const int64_t width = cache->FixedDim(4);
  if (!IsFloat(cache->dtype())) throw Unsupported(Format("its cache is {}", ToString(cache->type)));
  const int64_t run = 16 / ByteSize(cache->dtype());
  if (width <= 0 || width % run != 0) throw MalformedGraph("its heads are not a multiple of 16 bytes wide");
  Value* x =
      Biased(b, Dequantized(op, b, AsMatrix(b, op.Input("x"), 1), "qkv_out_scale"), op.OptionalInput("bias"));
  x = b.Reshape(x, b.Concat({b.Ints({0, 1}), b.Div(b.Length(x, 1), width), b.Ints({width})}));
  Attention attention{.q = b.Slice(x, {2}, {0}, b.Mul(b.Ints({key_heads}), -2)),
                      .k = b.Slice(x, {2}, b.Mul(b.Ints({key_heads}), -2), {-key_heads}),
                      .v = b.Slice(x, {2}, {-key_heads}, {kToEnd})};
  Rotate(op, b, attention);

  Value* steps = ReadSteps(op, b);
  Value* places = b.Iota(b.Length(cache, 3));
  Value* is_new = b.Equal(b.Unsqueeze(places, {1}), steps);
  Value* values = b.Where(is_new, SwapHeadsAndTokens(b, attention.v), b.Gather(cache, b.Int(1)));
  Value* runs = b.Reshape(b.Gather(cache, b.Int(0)),
                          b.Concat({b.Ints({0, 0, width / run}), b.Length(cache, 3), b.Ints({run})}));
  runs = b.Where(b.Unsqueeze(is_new, {1}), b.Reshape(attention.k, {0, key_heads, width / run, 1, run}), runs);
  attention.k = b.Reshape(b.Transpose(runs, {0, 3, 1, 2, 4}), {0, 0, key_heads, width});
  attention.v = SwapHeadsAndTokens(b, values);

  // Only the places up to the furthest step take part.
  Value* used = b.Max(b.Add(b.Reduce("ReduceMax", b.AsVector(steps), {0}, true), 1), 1);
  for (Value** cached : {&attention.k, &attention.v}) *cached = b.Slice(*cached, {1}, {0}, used);
  attention.TakeCornerAsBias(b, op.OptionalInput("src_mask"));
  attention.visible = b.LessOrEqual(b.Iota(b.Length(attention.k, 1)), steps);
  Value* y = Smoothed(b, AsMatrix(b, Attend(b, attention), 1), op.OptionalInput("out_shift"),
                      op.OptionalInput("out_smooth"));
  return {QuantizedOr(op, b, y, "out_scale", y->dtype()),
          Stacked(b, {b.Reshape(runs, b.ShapeOf(values)), values}, 0)};
}

// Only the length of `batch_size` counts.
Values LongestSequences(const Op& op, Builder& b) {
  Value* count = b.Length(op.Input("batch_size"), 0);
  const auto longest = [&](std::string_view name) {
    Value* lengths = b.Slice(b.AsVector(op.Input(name)), {0}, {0}, count);
    return b.Reduce("ReduceMax", b.Concat({lengths, b.Reals({0}, lengths->dtype())}), {0}, true);
  };
  return {longest("seq_lens_encoder"), longest("seq_lens_decoder")};
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"blha_get_max_len", LongestSequences},
    {"masked_multihead_attention", MaskedAttention},
});

}  // namespace

Lowerings CachedAttentionLowerings() { return kLowerings; }

}  // namespace p2o
