#include <map>

#include "engine/ops/language/attention.h"
#include "engine/ops/language/families.h"
#include "engine/ops/language/steps.h"
#include "engine/ops/reshaping.h"

namespace p2o {
namespace {

void RequireOneDevice(const Op& op) {
  if (op.Int("ring_id", -1) != -1)
    throw Unsupported("it holds one device's share of a layer; export the model without tensor parallelism");
}

// What a branch of a transformer has around it.
struct Surroundings {
  Norm norm;
  bool is_rms = false;
  bool normalizes_first = false;
  bool adds_residual = true;
};

Value* AroundBranch(Builder& b, Value* x, const Surroundings& around,
                    const std::function<Value*(Value*)>& branch) {
  const auto normalized = [&](Value* y) {
    return b.Cast((around.is_rms ? RmsNormalized : LayerNormalized)(b, y, around.norm), x->dtype());
  };
  Value* y = branch(around.normalizes_first ? normalized(x) : x);
  if (around.adds_residual) y = b.Add(y, x);
  return around.normalizes_first ? y : normalized(y);
}

// Each names a scale, a bias and an epsilon. The operator has both, and uses one.
using NormNames = std::array<std::string_view, 3>;

Surroundings ReadSurroundings(const Op& op, const NormNames& before, const NormNames& after) {
  RequireOneDevice(op);
  const auto read = [&](const NormNames& names) {
    return Norm{op.OptionalInput(names[0]), op.OptionalInput(names[1]), op.Float(names[2])};
  };
  const std::array norms = {read(before), read(after)};
  const bool is_first = op.Bool("pre_layer_norm");
  return {.norm = is_first ? norms[0] : norms[1],
          .normalizes_first = is_first,
          .adds_residual = op.Bool("add_residual", true)};
}

// `qkv` is [batch, tokens, all heads * width].
Attention SplitIntoHeads(Builder& b, Value* qkv, int64_t heads, int64_t key_heads) {
  const int64_t columns = qkv->FixedDim(2);
  if (heads <= 0 || key_heads <= 0 || heads > columns || key_heads > heads ||
      columns % (heads + 2 * key_heads) != 0)
    throw MalformedGraph(Format("{} cannot be split into its heads", ToString(qkv->type)));
  const int64_t width = columns / (heads + 2 * key_heads);
  const Values parts = b.Split(qkv, 2, {heads * width, key_heads * width, key_heads * width});
  return {.q = b.Reshape(parts[0], {0, 0, heads, width}),
          .k = b.Reshape(parts[1], {0, 0, key_heads, width}),
          .v = b.Reshape(parts[2], {0, 0, key_heads, width})};
}

// A weight whose features come last, as a matrix to multiply by.
Value* FromFeaturesLast(Builder& b, Value* weight) {
  return b.Transpose(b.Reshape(weight, {-1, weight->FixedDim(-1)}), {1, 0});
}

Values AttentionBlock(const Op& op, Builder& b) {
  constexpr size_t kCache = 18;
  constexpr size_t kResult = 19;
  // Nothing is random at inference.
  op.Ignore({"attn_dropout_fix_seed", "attn_dropout_seed", "dropout_fix_seed", "dropout_seed"});
  const bool is_matrix = op.Bool("transpose_qkv_wb", false);
  Value* weight = InputOfRank(op, "qkv_weight", is_matrix ? 2 : 4);
  const int64_t given_heads = op.Int("num_heads", -1);
  const int64_t heads = is_matrix ? given_heads : weight->FixedDim(1);
  Values results(kResult + 1);
  const auto branch = [&](Value* x) {
    Value* qkv =
        Projected(b, x, is_matrix ? weight : FromFeaturesLast(b, weight), op.OptionalInput("qkv_bias"));
    Attention attention = SplitIntoHeads(b, qkv, heads, heads);
    if (op.IsTensor("cache_kv")) {
      Value* added = Stacked(b, {SwapHeadsAndTokens(b, attention.k), SwapHeadsAndTokens(b, attention.v)}, 0);
      results[kCache] = b.Concat({InputOfRank(op, "cache_kv", 5), added}, 3);
      attention.k = SwapHeadsAndTokens(b, b.Gather(results[kCache], b.Int(0)));
      attention.v = SwapHeadsAndTokens(b, b.Gather(results[kCache], b.Int(1)));
    }
    attention.bias = op.OptionalInput("src_mask");
    Value* y = b.Mul(JoinHeads(b, Attend(b, attention)),
                     DropoutFactor(op, "attn_dropout_rate", "attn_dropout_implementation"));
    return b.Mul(Projected(b, y, op.Input("out_linear_weight"), op.OptionalInput("out_linear_bias")),
                 DropoutFactor(op, "dropout_rate", "dropout_implementation"));
  };
  const Surroundings around =
      ReadSurroundings(op, {"ln_scale", "ln_bias", "epsilon"}, {"ln_scale_2", "ln_bias_2", "ln_epsilon"});
  results[kResult] = AroundBranch(b, InputOfRank(op, "x", 3), around, branch);
  return results;
}

Values FeedForwardBlock(const Op& op, Builder& b) {
  // Nothing is random at inference.
  op.Ignore({"dropout1_seed", "dropout1_seed_val", "dropout1_fix_seed"});
  op.Ignore({"dropout2_seed", "dropout2_seed_val", "dropout2_fix_seed"});
  const Surroundings around = ReadSurroundings(op, {"ln1_scale", "ln1_bias", "ln1_epsilon"},
                                               {"ln2_scale", "ln2_bias", "ln2_epsilon"});
  return AroundBranch(b, op.Input("x"), around, [&](Value* x) {
    Value* y = Projected(b, x, op.Input("linear1_weight"), op.OptionalInput("linear1_bias"));
    y = b.Mul(Activated(b, y, op.Choice("act_method", {"relu", "gelu"})),
              DropoutFactor(op, "dropout1_prob", "dropout1_implementation"));
    return b.Mul(Projected(b, y, op.Input("linear2_weight"), op.OptionalInput("linear2_bias")),
                 DropoutFactor(op, "dropout2_prob", "dropout2_implementation"));
  });
}

// The kernel that has a norm_type is always causal, and heeds a mask only when it reads a cache.
Values MultiTransformer(const Op& op, Builder& b) {
  RequireOneDevice(op);
  if (op.IsTensor("cache_kvs"))
    throw Unsupported("its caches are not supported; export the model's unfused layers to generate text");
  if (op.Int("rotary_emb_dims", 0) != 0) throw Unsupported("its rotary embedding is not supported");
  if (op.Float("residual_alpha", 1) != 1) throw Unsupported("a residual_alpha other than 1 is not supported");
  // The kernel has no dropout.
  op.Ignore({"dropout_rate", "dropout_implementation", "rotary_tensor", "use_neox_rotary_style"});
  const bool is_causal = op.Has("norm_type");
  const bool is_transposed = op.Bool("trans_qkvw", true);
  const int64_t key_heads = op.Int("gqa_group_size", -1);
  Value* mask = op.OptionalInput("src_mask");
  Surroundings around{.is_rms = op.Choice("norm_type", {"layernorm", "rmsnorm"}) == "rmsnorm",
                      .normalizes_first = op.Bool("pre_layer_norm")};
  Value* x = InputOfRank(op, "x", 3);
  std::map<std::string_view, Values> lists;
  for (const char* name :
       {"ln_scales", "ln_biases", "qkv_weights", "qkv_biases", "out_linear_weights", "out_linear_biases",
        "ffn_ln_scales", "ffn_ln_biases", "ffn1_weights", "ffn1_biases", "ffn2_weights", "ffn2_biases"}) {
    lists[name] = op.Inputs(name);
  }
  for (size_t layer = 0; layer < lists["qkv_weights"].size(); ++layer) {
    const auto weight = [&](std::string_view name) { return lists[name].at(layer); };
    const auto bias = [&](std::string_view name) { return lists[name].empty() ? nullptr : weight(name); };
    around.norm = {weight("ln_scales"), bias("ln_biases"), op.Float("epsilon")};
    x = AroundBranch(b, x, around, [&](Value* y) {
      Value* w = weight("qkv_weights");
      const int64_t heads = w->FixedDim(is_transposed ? -3 : -2);
      y = Projected(b, y, is_transposed ? FromFeaturesLast(b, w) : b.Reshape(w, {0, -1}), bias("qkv_biases"));
      Attention attention = key_heads > 0
                                ? SplitIntoHeads(b, y, heads - 2 * std::min(key_heads, heads), key_heads)
                                : SplitIntoHeads(b, y, heads, heads);
      attention.is_causal = is_causal;
      attention.bias = is_causal ? nullptr : mask;
      return Projected(b, JoinHeads(b, Attend(b, attention)), weight("out_linear_weights"),
                       bias("out_linear_biases"));
    });
    around.norm = {weight("ffn_ln_scales"), bias("ffn_ln_biases"), op.Float("epsilon")};
    x = AroundBranch(b, x, around, [&](Value* y) {
      y = Activated(b, Projected(b, y, weight("ffn1_weights"), bias("ffn1_biases")),
                    op.Choice("act_method", {"gelu", "relu", "geglu", "swiglu"}));
      return Projected(b, y, weight("ffn2_weights"), bias("ffn2_biases"));
    });
  }
  Values results(std::max<size_t>(op.ResultListSize(0), 1));
  results.push_back(x);
  return results;
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"fused_attention", AttentionBlock},
    {"fused_feedforward", FeedForwardBlock},
    {"fused_multi_transformer", MultiTransformer},
});

}  // namespace

Lowerings TransformerBlockLowerings() { return kLowerings; }

}  // namespace p2o
