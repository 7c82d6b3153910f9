#include "engine/ops/language/float8.h"

#include "engine/ops/language/families.h"
#include "engine/ops/language/groups.h"
#include "engine/ops/language/narrow_floats.h"
#include "engine/ops/language/steps.h"
#include "engine/ops/reshaping.h"

namespace p2o {
namespace {

constexpr int64_t kBlock = 128;
constexpr double kLargest = 448;

Value* Flipped(Builder& b, Value* matrix) { return b.Transpose(matrix, {1, 0}); }

Values QuantizeBlockwise(const Op& op, Builder& b) {
  if (op.Bool("using_e5m2") || op.Bool("using_ue8m0_scale", false))
    throw Unsupported("only E4M3 with float32 scales is supported");
  op.Ignore({"input_transpose", "return_transpose_only"});  // They only say which results exist.
  const Float8Blocks blocks{!op.Bool("using_1x128_vec_quant"), op.Bool("using_pow2_scale"),
                            op.Float("epsilon")};
  const bool flips_scales = op.Bool("output_scale_transpose");
  Value* x = InputOfRank(op, "x", 2);
  if (x->FixedDim(0) % 4 != 0)
    throw Unsupported("its rows are not a multiple of 4, so Paddle pads its scales");
  Values results;
  for (Value* matrix : {x, Flipped(b, x)}) {
    const Values quantized = QuantizedToFloat8(b, matrix, blocks);
    results.append_range(Values{quantized[0], flips_scales ? Flipped(b, quantized[1]) : quantized[1]});
  }
  return results;
}

Values Dequantize(const Op& op, Builder& b) {
  Value* x = b.Cast(InputOfRank(op, "x", 2), DType::kFloat32);
  Value* scales = op.Input("x_scale");
  if (scales->dtype() != DType::kFloat32) throw Unsupported("only float32 scales are supported");
  return b.Cast(b.Mul(x, SpreadOverGroups(b, scales, x, 1, kBlock)), DType::kBfloat16);
}

template <bool Transposes>
Values StackAndQuantize(const Op& op, Builder& b) {
  Values matrices = op.Inputs("x");
  for (Value*& x : matrices) x = Transposes ? Flipped(b, x) : x;
  return QuantizedToFloat8(b, b.Concat(matrices), {.is_square = true});
}

// The rows of `x` are the experts' tokens. Each expert gets its own, transposed, and then each their scales.
Values QuantizeForExperts(const Op& op, Builder& b, Value* x) {
  const std::vector<int64_t> tokens = op.Ints("tokens_per_expert");
  std::vector<int64_t> blocks;
  for (const int64_t count : tokens) {
    if (count < 0 || count % kBlock != 0)
      throw MalformedGraph("its tokens_per_expert are not multiples of 128");
    blocks.push_back(count / kBlock);
  }
  const Values quantized =
      QuantizedToFloat8(b, Flipped(b, x), {.has_power_of_two_scales = op.Bool("pow_2_scales")});
  Values results = b.Split(quantized[0], 1, tokens);
  results.append_range(b.Split(Flipped(b, quantized[1]), 0, blocks));
  return results;
}

Values TransposeAndSplit(const Op& op, Builder& b) {
  return QuantizeForExperts(op, b, InputOfRank(op, "x", 2));
}

// `x` is [devices, experts, tokens, features].
Values TransposeAndSplitOfDevices(const Op& op, Builder& b) {
  return QuantizeForExperts(op, b, AsMatrix(b, b.Transpose(InputOfRank(op, "x", 4), {1, 0, 2, 3}), 3));
}

Values WeightedSwiGlu(const Op& op, Builder& b) {
  Value* x = b.Cast(op.Input("x"), DType::kFloat32);
  Value* y = Activated(b, AsMatrix(b, x, x->rank() - 1), "swiglu");
  if (Value* weights = op.OptionalInput("prob")) y = b.Mul(y, b.Unsqueeze(b.AsVector(weights), {1}));
  return QuantizedToFloat8(b, y, {.has_power_of_two_scales = op.Bool("using_pow2_scaling")});
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"fp8_quant_blockwise", QuantizeBlockwise},
    {"fused_act_dequant", Dequantize},
    {"fused_stack_quant", StackAndQuantize<false>},
    {"fused_stack_transpose_quant", StackAndQuantize<true>},
    {"fused_transpose_split_quant", TransposeAndSplit},
    {"fused_transpose_wlch_split_quant", TransposeAndSplitOfDevices},
    {"fused_weighted_swiglu_act_quant", WeightedSwiGlu},
});

}  // namespace

Values QuantizedToFloat8(Builder& b, Value* x, const Float8Blocks& blocks) {
  x = b.Cast(x, DType::kFloat32);
  Value* ranges = LargestInGroups(b, b.Emit("Abs", {x}), 1, kBlock);
  if (blocks.is_square) ranges = LargestInGroups(b, ranges, 0, kBlock);
  ranges = b.Max(ranges, blocks.least_range);
  Value* factors = b.Min(b.Div(kLargest, b.Where(b.Greater(ranges, 0), ranges, kLargest)), 0x1p127);
  if (blocks.has_power_of_two_scales) factors = PowerOfTwoBelow(b, factors, kBfloat16);
  Value* spread = blocks.is_square ? SpreadOverGroups(b, factors, x, 0, kBlock) : factors;
  Value* scaled = b.Clip(b.Mul(x, SpreadOverGroups(b, spread, x, 1, kBlock)), -kLargest, kLargest);
  return {RoundedTo(b, scaled, kFloat8E4M3), b.Div(1, factors)};
}

Lowerings Float8Lowerings() { return kLowerings; }

}  // namespace p2o
