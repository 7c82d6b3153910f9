// OpenCV's dnn module, with the engine that came with version 5. Every row was found in 5.1.

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "engine/base/mention.h"
#include "engine/consumers/conditions.h"
#include "engine/consumers/onnxruntime_kernels.h"
#include "engine/consumers/opencv_guards.h"
#include "engine/consumers/profiles.h"
#include "engine/decompose/detection.h"
#include "engine/decompose/elementary.h"
#include "engine/decompose/full_range.h"
#include "engine/decompose/indexing.h"
#include "engine/decompose/integer_reductions.h"
#include "engine/decompose/math.h"
#include "engine/decompose/network.h"
#include "engine/decompose/plain_layers.h"
#include "engine/decompose/ranking.h"
#include "engine/decompose/rare_operands.h"
#include "engine/decompose/recurrence.h"
#include "engine/decompose/tensor.h"
#include "engine/graph/traits.h"
#include "engine/ops/detection/ragged.h"

namespace p2o {
namespace {

using enum DType;

constexpr auto kLacking = std::to_array<std::string_view>(
    {"Bernoulli", "Col2Im", "Multinomial", "RandomNormal", "RandomUniform", "RandomUniformLike", "STFT"});

// The file must load in ONNX Runtime too.
bool HasKernel(const Node& node, size_t slot, DType dtype, int opset) {
  // It widens some float16 to float32 by itself, and then fails where the two meet.
  if (dtype == kFloat16)
    return node.Is("Cast") || node.Is("Identity") || node.Is("Shape") || !node.bodies.empty();
  if (node.Is("Equal") && dtype == kBool) return false;
  if (node.Is("Neg") && (dtype == kInt8 || dtype == kInt16)) return false;
  if ((node.Is("Relu") || node.Is("PRelu")) && IsInteger(dtype)) return false;
  if (node.Is("Pad") && dtype == kInt8) return false;   // It reads the value as unsigned.
  if (node.Is("Clip") && dtype == kInt8) return false;  // So that ClipOtherTypes takes it.
  return OnnxRuntimeHasKernel(node, slot, dtype, opset);
}

bool MayCrossOrTakeNan(const Node& clip) {
  if (!clip.input(1) || !clip.input(2)) return false;
  const auto low = clip.input(1)->AsReal();
  const Node* source = clip.input(0)->producer();
  return !low || !(clip.input(2)->AsReal() >= low) || (source && source->Is("Div"));
}

bool TruncatesQuotient(const Node& mod) { return mod.Int("fmod", 0) != 0; }

bool HasOtherActivations(const Node& layer) {
  const auto* names = layer.Find<std::vector<std::string>>("activations");
  if (!names) return false;
  std::vector<std::string> usual = {"Sigmoid", "Tanh"};
  if (layer.Is("LSTM")) usual.emplace_back("Tanh");
  return *names != usual;
}

bool MultipliesStackByVector(const Node& product) {
  const Value* x = product.input(0);
  const Value* y = product.input(1);
  return x->type.shape && y->type.shape && x->rank() > 2 && y->rank() == 1 && !x->fixed_shape();
}

bool SlidesOverConstant(const Node& node) {
  const bool has_computed_kernel = node.input(1) && !node.input(1)->constant;
  return Has(node, Trait::kConvolves | Trait::kPools) && !has_computed_kernel &&
         TakesConstantExpression(node);
}

bool WeightsVaryInShape(const Node& convolution) { return !convolution.input(1)->fixed_shape(); }

bool TakesVectorOfOtherType(const Node& product) {
  const auto is_vector = [](const Value* x) { return x->type.shape && x->rank() == 1; };
  return product.input(0)->dtype() != kFloat32 && std::ranges::any_of(product.inputs(), is_vector);
}

bool MayGiveEmptyPart(const Node& split) { return split.input(1) && !split.input(1)->constant; }

bool HasBfloat16(const Node& node) {
  const auto is_bfloat16 = [](const Value* x) { return x && x->dtype() == kBfloat16; };
  return std::ranges::any_of(node.inputs(), is_bfloat16) || std::ranges::any_of(node.outputs(), is_bfloat16);
}

bool TakesSubnormalNumber(const Node& node) {
  return std::ranges::any_of(node.inputs(), [](const Value* x) {
    const double size = x && IsFloat(x->dtype()) ? std::abs(x->AsReal().value_or(0)) : 0;
    return size > 0 && size < (x->dtype() == kFloat64 ? std::numeric_limits<double>::min()
                                                      : std::numeric_limits<float>::min());
  });
}

bool GivesIndicesOfNoImage(const Node& pool) { return pool.outputs().size() > 1 && IsNoImage(pool); }

bool HasOverFiveAxes(const Node& node) { return node.input(0)->type.shape && node.input(0)->rank() > 5; }

constexpr auto kQuirks = std::to_array<Quirk>({
    // It reads outside the tensor for a negative index, and cannot give a scalar.
    {.op = "GatherND", .cure = GatherNdByGather, .shown_by = "indexing.gather_from_end"},
    // Its TopK keeps the order of ties.
    {.op = kStableTopK, .cure = PlainTopK},
    // It misses rows below a tall matrix's diagonal.
    {.op = "Trilu", .cure = MaskedTriangle, .shown_by = "diagonals.triangles"},
    // It ignores `allowzero`.
    {.op = "Reshape", .cure = ReshapeToZeros, .shown_by = "shape.roll_empty"},
    {.op = "Split", .when = MayGiveEmptyPart, .cure = SplitAtRunTime, .shown_by = "opencv_quirks.empty_part"},
    // It samples the last row and column a little too early, and so mixes in their neighbours.
    {.op = "Resize", .cure = LinearResizeByGathering, .shown_by = "opencv_quirks.last_pixel"},
    // It crashes once the batch has grown.
    {.op = "MatMul",
     .when = MultipliesStackByVector,
     .cure = ProductOfMatrices,
     .shown_by = "opencv_quirks.stack_by_vector"},
    {.op = "Resize", .cure = ResizeAsImages, .shown_by = "interpolation.trilinear"},
    {.op = "MaxRoiPool", .cure = MaxRoiPoolInLoop, .shown_by = "regions.roi_pool"},
    // It takes any constant slope with one long axis for one per channel.
    {.op = "PRelu", .cure = PReluAcrossChannels, .shown_by = "opencv_quirks.prelu_on_last_axis"},
    // It keeps the first run's number of kernels.
    {.op = "Conv",
     .when = WeightsVaryInShape,
     .cure = PointwiseConvolutionAsProduct,
     .shown_by = "opencv_quirks.predicted_kernels"},
    {.op = "Conv",
     .when = WeightsVaryInShape,
     .miscomputes = "a convolution whose weights vary in shape",
     .shown_by = "opencv_quirks.predicted_wide_kernels"},
    // It ignores an LSTM's lengths, and knows few activations.
    {.op = "LSTM",
     .when = HasLengths,
     .cure = RecurrenceInLoop,
     .shown_by = "recurrent.lstm_lengths_and_states"},
    {.op = "LSTM", .when = HasOtherActivations, .cure = RecurrenceInLoop, .shown_by = "recurrent"},
    {.op = "GRU", .when = HasOtherActivations, .cure = RecurrenceInLoop, .shown_by = "recurrent"},
    // It computes these as they are defined, and so overflows or underflows.
    {.op = "LogSoftmax", .cure = SoftmaxFormula, .shown_by = "opencv_quirks.wide_logits"},
    {.op = "Softplus", .cure = SoftplusFormula, .shown_by = "opencv_quirks.wide_logits"},
    // It fails on bounds that cross, and makes the lower one of the NaN that 0 / 0 gives.
    {.op = "Clip", .when = MayCrossOrTakeNan, .cure = ClipByExtremes, .shown_by = "norms.corrcoef"},
    // It clips a scalar wrongly, unless that is float32.
    {.op = "Clip", .cure = ClipOtherTypes, .shown_by = "regions.pooling_float64"},
    // It computes these integers in reals.
    {.op = "Mod", .when = TruncatesQuotient, .cure = IntegerModByDividing, .shown_by = "exact_integers"},
    {.op = "ReduceProd", .cure = ExactProduct, .shown_by = "exact_integers"},
    {.op = "ReduceSum", .cure = ExactRunningSum, .shown_by = "exact_integers"},
    {.op = "ReduceMean", .cure = IntegerMeanByDividing, .shown_by = "reduction.mean_integers"},
    // It passes float64 through float32 here, or has no kernel for it.
    {.op = "BatchNormalization",
     .when = Takes<kFloat64>,
     .cure = BatchNormalizationFormula,
     .shown_by = "normalization.batch_norm_float64"},
    {.op = "Ceil",
     .when = Takes<kFloat64>,
     .cure = CeilByFloor,
     .shown_by = "opencv_quirks.rounding_float64"},
    {.op = "Floor",
     .when = Takes<kFloat64>,
     .cure = Float64Floor,
     .shown_by = "opencv_quirks.rounding_float64"},
    {.op = "GridSample", .when = Takes<kFloat64>, .cure = GridSampleByGathering, .shown_by = "sampling"},
    {.op = "Log", .when = Takes<kFloat64>, .cure = Float64Log, .shown_by = "unary_math.float64"},
    {.op = "MatMul",
     .when = TakesVectorOfOtherType,
     .cure = ProductOfMatrices,
     .shown_by = "linalg.matmul_float64"},
    {.op = "RoiAlign",
     .when = Takes<kFloat64>,
     .cure = RoiAlignInLoop,
     .shown_by = "regions.pooling_float64"},
    {.op = "Round",
     .when = Takes<kFloat64>,
     .cure = RoundByFloor,
     .shown_by = "opencv_quirks.rounding_float64"},
    {.op = "Softmax",
     .when = Takes<kFloat64>,
     .cure = SoftmaxFormula,
     .shown_by = "activation.softmax_float64"},
    {.op = "Tanh", .when = Takes<kFloat64>, .cure = Float64Tanh, .shown_by = "unary_math.float64"},
    {.op = "Sin",
     .when = Takes<kFloat64>,
     .miscomputes = "a sine in float64",
     .shown_by = "unary_math.float64"},
    // Where a branch gives float16, its two parts may come in two types.
    {.op = "Concat", .when = Takes<kFloat16>, .guard = WidenFromHalf},
    {.when = IsCustom, .rejects = "a custom node"},
    {.when = HasSequence, .rejects = "sequences of tensors"},
    {.when = HasBfloat16, .rejects = "bfloat16", .shown_by = "arithmetic_types.bfloat16"},
    {.when = TakesSubnormalNumber, .miscomputes = "subnormal numbers", .shown_by = "elementwise.nextafter"},
    {.when = SlidesOverConstant,
     .rejects = "a convolution or a pool of a constant",
     .shown_by = "opencv_quirks.pool_of_constant"},
    {.op = "MaxPool",
     .when = GivesIndicesOfNoImage,
     .rejects = "the indices of a MaxPool over volumes",
     .shown_by = "indexed_pooling.max_pool3d"},
    {.op = "Pad",
     .when = HasOverFiveAxes,
     .rejects = "a Pad of more than five axes",
     .shown_by = "opencv_quirks.pad_six_axes"},
});

bool TakesHalf(const Node& node) { return node.input(0) && Takes<kFloat16>(node); }

std::string LeaveOutHalf() {
  return Format("Leave out {}: OpenCV computes in float32 anyway.", Mention(Option::kFp16));
}

// Narrowing comes after the kernels are chosen.
constexpr auto kQuirksInHalf = std::to_array<Quirk>({
    {.when = TakesHalf,
     .rejects = "layers in float16",
     .remedy = LeaveOutHalf,
     .shown_by = "half_precision_layers.network_float16_with_fp16"},
});

}  // namespace

Profile OpenCvProfile(const ConsumerOptions& options) {
  // The guards need what opset 13 has.
  Profile profile{
      .name = "OpenCV", .versions = Since(5, 1), .opsets = {13, kMaxOpset}, .has_kernel = HasKernel};
  profile.large_operators = {
      {"Attention", Since(23)}, {"RMSNormalization", Since(23)}, {"RotaryEmbedding", Since(23)}};
  // It takes a MaxPool anywhere after a QuantizeLinear for one of integers, as rearranged_pairs.int8 shows.
  profile.quantization.has_pairs = false;
  profile.Add(kQuirks);
  if (options.is_half) profile.Add(kQuirksInHalf);
  profile.Lacks(kLacking);
  AddPortableSpellings(profile);
  profile.graph_guards.push_back(GuardForOpenCv);
  return profile;
}

}  // namespace p2o
