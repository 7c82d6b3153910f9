#include <array>
#include <charconv>

#include "engine/paddle/legacy/rows.h"

namespace p2o::paddle {
namespace {

void Reduction(Operation& operation) { operation.Take("in_dtype"); }

// An extreme may lose a NaN. The mean of nothing is an error, so it need not be NaN either.
void WithoutNan(Operation& operation, Release writer) {
  if (writer < kPaddle30) operation.Set("keeps_nan", int64_t{0});
}

// Later releases take the mean of integers in float32.
void Mean(Operation& operation, Release writer) {
  WithoutNan(operation, writer);
  if (writer < kPaddle31) operation.Set("sums_in_own_type", int64_t{1});
}

void Equality(Operation& operation, Release writer) {
  if (writer < kPaddle31) operation.Set("tolerance", 1e-8);
}

void HardShrink(Operation& operation, Release writer) {
  if (writer < kPaddle311) operation.Set("keeps_threshold", int64_t{0});
  if (IsPaddle1(writer)) operation.Set("adds_both_sides", int64_t{1});
}

void Elu(Operation& operation, Release writer) {
  if (IsPaddle1(writer)) operation.Set("adds_both_sides", int64_t{1});
}

void LeakyRelu(Operation& operation, Release writer) {
  if (IsPaddle1(writer)) operation.Set("takes_larger", int64_t{1});
}

void Mish(Operation& operation, Release writer) {
  if (IsPaddle1(writer)) operation.Set("cuts_both_ends", int64_t{1});
}

void SwapsOperands(Operation& operation, Release writer) {
  if (IsPaddle1(writer)) operation.Set("higher_rank_goes_first", int64_t{1});
}

// Despite its name, it rounded towards zero.
void FloorDivide(Operation& operation, Release writer) {
  SwapsOperands(operation, writer);
  if (IsKnownToPrecede(writer, kPaddle25)) operation.type = "trunc_divide";
}

void Remainder(Operation& operation, Release writer) {
  SwapsOperands(operation, writer);
  if (IsPaddle1(writer)) operation.Set("integers_keep_sign", int64_t{1});
}

void Heaviside(Operation& operation, Release writer) {
  if (writer < kPaddle31) operation.Set("higher_rank_goes_first", int64_t{1});
}

void Digamma(Operation& operation, Release writer) {
  if (writer < kPaddle31) operation.Set("is_infinite_at_zero", int64_t{0});
}

void Round(Operation& operation, Release writer) {
  if (writer < kPaddle31) operation.Set("ties_to_even", int64_t{0});
}

// These kernels have lost arguments that the operators still declare.
void HardSwish(Operation& operation, Release writer) {
  if (writer < kPaddle25) return;
  for (const char* name : {"offset", "scale", "threshold"}) operation.Take(name);
}

void Relu6(Operation& operation, Release writer) {
  if (writer >= kPaddle26) operation.Take("threshold");
}

void Swish(Operation& operation, Release writer) {
  if (writer >= kPaddle26) operation.Take("beta");
}

void RunningSum(Operation& operation, Release writer) {
  if (IsKnownToPrecede(writer, kPaddle25)) operation.Set("keeps_lone_element", int64_t{0});
}

void Unique(Operation& operation) {
  operation.Set("keeps_order", int64_t{operation.Take("is_sorted") != AttributeValue(1)});
}

// Paddle 2 writes these as text, to keep float64's precision.
void Tolerances(Operation& operation) {
  for (Attribute& attribute : operation.attributes) {
    const auto* text = std::get_if<std::string>(&attribute.value);
    if (!text || (attribute.name != "rtol" && attribute.name != "atol")) continue;
    double number = 0;
    if (std::from_chars(std::to_address(text->begin()), std::to_address(text->end()), number).ec ==
        std::errc())
      attribute.value = number;
  }
}

constexpr std::string_view kCloseness = "Input:x Other:y";
constexpr std::string_view kReduction = "dim:axis keep_dim:keepdim out_dtype:dtype";

constexpr auto kRows = std::to_array<LegacyRow>({
    {"abs"},
    {"acos"},
    {"acosh"},
    {"allclose", "", kCloseness, "", Tolerances},
    {"arg_max", "argmax"},
    {"arg_min", "argmin"},
    {"argsort"},
    {"asin"},
    {"asinh"},
    {"atan"},
    {"atan2", "", "X1:x X2:y"},
    {"atanh"},
    {"bincount"},
    {"bitwise_and"},
    {"bitwise_left_shift"},
    {"bitwise_not"},
    {"bitwise_or"},
    {"bitwise_right_shift"},
    {"bitwise_xor"},
    {"brelu", "hardtanh"},
    {"cast", "", "out_dtype:dtype"},
    {"ceil"},
    {"celu"},
    {"clip"},
    {"copysign"},
    {"cos"},
    {"cosh"},
    {"cummax", "", "", "out indices"},
    {"cummin", "", "", "out indices"},
    {"cumprod"},
    {"cumsum", "", "", "", nullptr, RunningSum},
    {"digamma", "", "", "", nullptr, Digamma},
    {"dropout", "", "dropout_prob:p dropout_implementation:mode Seed:seed_tensor"},
    {"elementwise_add", "add"},
    {"elementwise_div", "divide"},
    {"elementwise_floordiv", "floor_divide", "", "", nullptr, FloorDivide},
    {"elementwise_fmax", "fmax"},
    {"elementwise_fmin", "fmin"},
    {"elementwise_heaviside", "heaviside", "", "", nullptr, Heaviside},
    {"elementwise_max", "maximum"},
    {"elementwise_min", "minimum"},
    {"elementwise_mod", "remainder", "", "", nullptr, Remainder},
    {"elementwise_mul", "multiply"},
    {"elementwise_pow", "", "", "", nullptr, SwapsOperands},
    {"elementwise_sub", "subtract"},
    {"elu", "", "", "", nullptr, Elu},
    {"equal", "", "", "", nullptr, Equality},
    {"equal_all", "", "", "", nullptr, Equality},
    {"erf"},
    {"erfinv"},
    {"exp"},
    {"expm1"},
    {"floor"},
    {"fused_softmax_mask"},
    {"fused_softmax_mask_upper_triangle"},
    {"gammaincc"},
    {"gammaln"},
    {"gelu"},
    {"greater_equal"},
    {"greater_than"},
    {"gumbel_softmax"},
    {"hard_shrink", "hardshrink", "", "", nullptr, HardShrink},
    {"hard_sigmoid", "hardsigmoid"},
    {"hard_swish", "hardswish", "", "", nullptr, HardSwish},
    {"histogram", "", "X:input"},
    {"i0"},
    {"i0e"},
    {"i1"},
    {"i1e"},
    {"increment", "", "step:value"},
    {"isclose", "", kCloseness, "", Tolerances},
    {"isfinite", "legacy.isfinite"},
    {"isfinite_v2", "isfinite"},
    {"isinf", "legacy.isinf"},
    {"isinf_v2", "isinf"},
    {"isnan", "legacy.isnan"},
    {"isnan_v2", "isnan"},
    {"kthvalue"},
    {"leaky_relu", "", "alpha:negative_slope", "", nullptr, LeakyRelu},
    {"lerp"},
    {"less_equal"},
    {"less_than"},
    {"lgamma"},
    {"log"},
    {"log10"},
    {"log1p"},
    {"log2"},
    {"log_softmax"},
    {"logcumsumexp", "", "", "", nullptr, RunningSum},
    {"logical_and"},
    {"logical_not"},
    {"logical_or"},
    {"logical_xor"},
    {"logit"},
    {"logsigmoid"},
    {"logsumexp"},
    {"maxout"},
    {"identity_loss"},
    {"mean", "mean_all"},
    {"mish", "", "threshold:lambda", "", nullptr, Mish},
    {"mode"},
    {"nanmedian"},
    {"nextafter"},
    {"not_equal", "", "", "", nullptr, Equality},
    {"polygamma"},
    {"pow", "", "FactorTensor:y factor:y"},
    {"prelu"},
    {"reciprocal"},
    {"reduce_all", "all", kReduction, "", Reduction},
    {"reduce_amax", "amax", kReduction, "", Reduction, WithoutNan},
    {"reduce_amin", "amin", kReduction, "", Reduction, WithoutNan},
    {"reduce_any", "any", kReduction, "", Reduction},
    {"reduce_as"},
    {"reduce_max", "max", kReduction, "", Reduction, WithoutNan},
    {"reduce_mean", "mean", kReduction, "", Reduction, Mean},
    {"reduce_min", "min", kReduction, "", Reduction, WithoutNan},
    {"reduce_prod", "prod", kReduction, "", Reduction},
    {"reduce_sum", "sum", kReduction, "", Reduction},
    {"relu"},
    {"relu6", "", "", "", nullptr, Relu6},
    {"round", "", "", "", nullptr, Round},
    {"rrelu"},
    {"rsqrt"},
    {"scale", "", "ScaleTensor:scale"},
    {"searchsorted"},
    {"selu"},
    {"sigmoid"},
    {"sign"},
    {"silu"},
    {"sin"},
    {"sinh"},
    {"soft_relu"},
    {"softmax"},
    {"softmax_with_cross_entropy", "cross_entropy_with_softmax", "Logits:input", "Softmax Loss"},
    {"softplus"},
    {"softshrink", "", "lambda:threshold"},
    {"softsign"},
    {"sqrt"},
    {"square"},
    {"stanh"},
    {"sum", "add_n", "X:inputs"},
    {"swiglu"},
    {"swish", "", "", "", nullptr, Swish},
    {"tan"},
    {"tanh"},
    {"tanh_shrink"},
    {"thresholded_relu"},
    {"top_k", "topk"},
    {"top_k_v2", "topk"},
    {"trunc", "", "X:input"},
    {"unique", "", "", "Out Indices Index Counts", Unique},
    {"unique_consecutive", "", "", "Out Index Counts"},
    {"unique_with_counts", "unique", "", "Out Indices Index Count", Unique},
    {"where"},
});

}  // namespace

LegacyRows MathRows() { return kRows; }

}  // namespace p2o::paddle
