// OpenVINO's CPU plugin, computing in float32. It holds int64 in int32, and float64 in float32.

#include <algorithm>
#include <array>

#include "engine/base/mention.h"
#include "engine/consumers/conditions.h"
#include "engine/consumers/onnxruntime_kernels.h"
#include "engine/consumers/openvino_guards.h"
#include "engine/consumers/profiles.h"
#include "engine/decompose/branches.h"
#include "engine/decompose/elementary.h"
#include "engine/decompose/full_range.h"
#include "engine/decompose/gathered_convolution.h"
#include "engine/decompose/integer_reductions.h"
#include "engine/decompose/large_integers.h"
#include "engine/decompose/loop_forms.h"
#include "engine/decompose/magnitudes.h"
#include "engine/decompose/plain_shapes.h"
#include "engine/decompose/random.h"
#include "engine/decompose/ranking.h"
#include "engine/decompose/rare_operands.h"
#include "engine/decompose/recurrence.h"
#include "engine/decompose/rounded_quotients.h"
#include "engine/decompose/single_precision.h"
#include "engine/decompose/spectral.h"
#include "engine/decompose/stable_sorting.h"
#include "engine/decompose/tensor.h"
#include "engine/decompose/unbounded_integers.h"
#include "engine/graph/traits.h"
#include "engine/ops/detection/ragged.h"

namespace p2o {
namespace {

using enum DType;

// True if a loop may make no pass, and carries a dynamic shape to a reader. Inside an If, a stacked
// result would lose its rank.
bool MaySkipDynamicShape(const Node& loop) {
  if (!loop.input(1) || loop.input(1)->constant || !StackedResults(loop).empty()) return false;
  const auto is_dynamic = [](const Value* x) { return !x->uses().empty() && !x->fixed_shape(); };
  return std::ranges::any_of(loop.outputs(), is_dynamic);
}

// The two nodes that it makes still need the guards of every Loop and If.
void SkipLoopByBranch(Node& node, Builder& b) {
  LoopInBranch(node, b);
  Node& loop = node.bodies[0]->nodes().front();
  Builder inner(b.model(), loop);
  ShowChangingShapes(loop, inner);
  CopyResults(node, b);
}

// Each row holds for this release, and may for earlier ones.
constexpr Between<Release> kTried = Since(2026, 4);

bool GivesLargeIntegers(const Node& node) { return MayBeLarge(node.output()); }

bool WrapsToInt16(const Node& cast) {
  const Value* x = cast.input(0);
  return cast.output()->dtype() == kInt16 && IsInteger(x->dtype()) && Magnitude(x) > INT16_MAX;
}

bool HasFreeKernel(const Node& node) { return !node.input(1)->fixed_shape(); }

bool DividesLayerByZero(const Node& node) {
  const auto divisors = node.input(1)->AsReals();
  const Node* source = node.input(0)->producer();
  if (source && source->Is("Sum")) source = source->input(0)->producer();
  return source && Has(*source, Trait::kConvolves | Trait::kMultipliesMatrices) && divisors &&
         std::ranges::contains(*divisors, 0);
}

bool GivesAlwaysEmpty(const Node& node) {
  const Value* result = node.output();
  return result->type.shape && std::ranges::contains(result->shape(), Dim(0));
}

bool HasPeepholes(const Node& layer) { return layer.input(7) != nullptr; }

bool HasIdentityActivation(const Node& layer) {
  const auto* names = layer.Find<std::vector<std::string>>("activations");
  return names && std::ranges::contains(*names, "Affine");
}

bool SharesDynamicBatch(const Node& layer) {
  const Value* x = layer.input(0);
  const auto is_other = [&](const Use& use) {
    return use.node != &layer && use.slot == 0 && Has(*use.node, Trait::kRecurrent);
  };
  return x->type.shape && x->dim(0).is_number() && !x->fixed_shape() &&
         std::ranges::any_of(x->uses(), is_other);
}

// The arithmetic that stands for them would need all 64 bits.
Values RequireBitwiseOperators(const Node& /*node*/, Builder& /*b*/) {
  throw Unsupported("OpenVINO needs ONNX's own bitwise operators");
}

std::string UseInt32() {
  return Format("Keep the numbers within int32, or end the model before it with {}.",
                Mention(Option::kOutputs));
}

std::string UseFloat32() {
  return Format("Export that part in float32, or fix the inputs' shapes with {} if it computes a size.",
                Mention(Option::kInputShapes));
}

constexpr auto kFloat64Quirks = std::to_array<Quirk>({
    {.cure = InSinglePrecision, .shown_by = "openvino_quirks.float64_inside"},
    {.when = NeedsFloat64,
     .miscomputes = "what needs the digits or the range of float64",
     .remedy = UseFloat32,
     .shown_by = "openvino_quirks.float64_angle"},
    {.op = "RandomUniform", .cure = UniformInFloat32, .shown_by = "random_numbers.randint"},
    {.op = "RandomUniformLike", .cure = UniformInFloat32, .shown_by = "random_numbers.randint_like"},
});

constexpr auto kIntegerQuirks = std::to_array<Quirk>({
    // It holds int64 in int32.
    {.cure = ClampWideBounds, .shown_by = "slicing.crop_by_tensors"},
    {.op = "Cast", .cure = WholePartOfReals, .shown_by = "openvino_quirks.through_int64"},
    {.when = HasWideConstant,
     .miscomputes = "int64 with a constant outside int32",
     .remedy = UseInt32,
     .shown_by = "openvino_quirks.wide_constant"},
    {.op = "Mod",
     .when = LooksLikeHash,
     .miscomputes = "an int64 hash",
     .remedy = UseInt32,
     .shown_by = "openvino_quirks.hash"},
    {.op = "Mul",
     .when = LooksLikeHash,
     .miscomputes = "an int64 product that passes int32",
     .remedy = UseInt32,
     .shown_by = "openvino_quirks.wide_product"},
    {.op = "BitwiseAnd",
     .opsets = Before(18),
     .cure = RequireBitwiseOperators,
     .shown_by = "openvino_quirks.bits"},
    {.op = "BitwiseOr",
     .opsets = Before(18),
     .cure = RequireBitwiseOperators,
     .shown_by = "openvino_quirks.bits"},
    {.op = "BitwiseXor",
     .opsets = Before(18),
     .cure = RequireBitwiseOperators,
     .shown_by = "openvino_quirks.bits"},
    // And int16 too.
    {.op = "Cast",
     .when = WrapsToInt16,
     .miscomputes = "int16 that may overflow",
     .shown_by = "elementwise.cast_wraps"},
    // These pass integers through float32.
    {.op = "Clip", .cure = BoundLargeIntegers, .shown_by = "openvino_quirks.large_bounds"},
    {.op = "Max", .cure = BoundLargeIntegers, .shown_by = "openvino_quirks.large_bounds"},
    {.op = "Min", .cure = BoundLargeIntegers, .shown_by = "openvino_quirks.large_bounds"},
    {.op = "Relu", .cure = BoundLargeIntegers, .shown_by = "openvino_quirks.large_bounds"},
    {.op = "Where", .cure = SelectLargeIntegers, .shown_by = "slicing.crop_by_tensors"},
    {.op = "Trilu",
     .when = GivesLargeIntegers,
     .cure = MaskedTriangle,
     .shown_by = "openvino_quirks.large_triangles"},
    {.op = "Div", .cure = DivideLargeIntegers, .shown_by = "openvino_quirks.large_quotients"},
    {.op = "Mod", .cure = DivideLargeIntegers, .shown_by = "openvino_quirks.large_quotients"},
    {.op = "Equal", .cure = CompareLargeIntegers, .shown_by = "openvino_quirks.large_neighbours"},
    {.op = "Greater", .cure = CompareLargeIntegers, .shown_by = "openvino_quirks.large_neighbours"},
    {.op = "GreaterOrEqual", .cure = CompareLargeIntegers, .shown_by = "openvino_quirks.large_neighbours"},
    {.op = "Less", .cure = CompareLargeIntegers, .shown_by = "openvino_quirks.large_neighbours"},
    {.op = "LessOrEqual", .cure = CompareLargeIntegers, .shown_by = "openvino_quirks.large_neighbours"},
    {.op = "ReduceMax", .cure = PickLargeInteger, .shown_by = "openvino_quirks.large_reductions"},
    {.op = "ReduceMin", .cure = PickLargeInteger, .shown_by = "openvino_quirks.large_reductions"},
    {.op = "ReduceSum", .cure = SumLargeIntegers, .shown_by = "openvino_quirks.large_reductions"},
    {.op = "Pow", .cure = IntegerPowerByProducts, .shown_by = "openvino_quirks.large_powers"},
    {.op = "Pow",
     .when = GivesLargeIntegers,
     .miscomputes = "a power of integers",
     .shown_by = "elementwise.pow_integers"},
    {.op = "MatMul",
     .when = TakesIntegers,
     .miscomputes = "a matrix product of integers",
     .shown_by = "openvino_quirks.integer_matmul"},
    // It garbles integers when it fuses a reduction with the arithmetic after it.
    {.op = "MatMul", .cure = SmallIntegersAsReals, .shown_by = "openvino_quirks.counts"},
    {.op = "ReduceMax", .cure = SmallIntegersAsReals, .shown_by = "openvino_quirks.counts"},
    {.op = "ReduceMin", .cure = SmallIntegersAsReals, .shown_by = "openvino_quirks.counts"},
    {.op = "ReduceProd", .cure = ExactProduct, .shown_by = "openvino_quirks.counts"},
    {.op = "ReduceSum", .cure = SmallIntegersAsReals, .shown_by = "openvino_quirks.counts"},
    // It counts the steps back from a limit that lies behind the start.
    {.op = "Range",
     .when = MayRunBackwards,
     .guard = EndAtStart,
     .shown_by = "creation.arange_the_wrong_way"},
});

constexpr auto kShapeQuirks = std::to_array<Quirk>({
    {.op = "Reshape", .cure = ReshapeBeforeSqueeze, .shown_by = "varying_rank.squeeze_then_softmax"},
    {.op = "Shape", .cure = ShapeBeforeSqueeze, .shown_by = "varying_rank.squeeze_then_softmax"},
    {.op = "If", .cure = KeepAxisOfMap, .shown_by = "openvino_quirks.squeezed_map"},
    {.when = HasVaryingRank,
     .rejects = "a rank that is known only at run time",
     .shown_by = "varying_rank.squeeze_all_free_axes"},
    // It crashes on an operand that is declared empty.
    {.cure = EmptyResult, .shown_by = "linalg.empty_products"},
    {.op = "Gather",
     .when = ReadsAlwaysEmpty,
     .rejects = "a tensor that is always empty",
     .shown_by = "diagonals.diagonal_outside"},
    {.op = "MatMul",
     .when = ReadsAlwaysEmpty,
     .rejects = "a tensor that is always empty",
     .shown_by = "linalg.empty_products"},
    // It makes every free length of the result 0.
    {.op = "Concat",
     .when = GivesAlwaysEmpty,
     .rejects = "a tensor that is always empty",
     .shown_by = "openvino_quirks.joined_nothing"},
    {.op = "GatherElements", .guard = CutToIndices, .shown_by = "indexing.take_along_axis_of_part"},
    // It skips one that gives an empty tensor other lengths.
    {.op = "Reshape",
     .when = MayReshapeNothing,
     .guard = FlattenFirst,
     .shown_by = "tensor_array.appended_to_a_first_element"},
    {.op = "Flatten",
     .when = MayFlattenNothing,
     .guard = SpellOutFlatten,
     .shown_by = "shape.flatten_empty_axis"},
    // It does not load what follows from one of a constant.
    {.op = "Unique",
     .when = ReadsUnfoldedIntegers,
     .rejects = "a Unique of constant integers",
     .shown_by = "sparse_tensors.many_constant_places"},
    // Unsorted, it loses values.
    {.op = "Unique", .cure = UniqueBySorting, .shown_by = "graphs.reindex"},
    {.op = "Unique", .guard = NeverUniqueOfNothing, .shown_by = "sorting.unique_empty"},
    // It does not load a shape whose bounds, as it works them out, reach below 0.
    {.op = "ConstantOfShape",
     .when = MaySeemNegative,
     .guard = ClampShape,
     .shown_by = "openvino_quirks.filled_up"},
    {.op = "Expand", .when = MaySeemNegative, .guard = ClampShape, .shown_by = "openvino_quirks.filled_up"},
    // A kernel's shape must be fixed.
    {.op = "Conv", .cure = ConvolutionByGathering, .shown_by = "openvino_quirks.predicted_kernels"},
    {.op = "ConvTranspose",
     .when = HasFreeKernel,
     .rejects = "a kernel whose shape is not fixed",
     .shown_by = "openvino_quirks.predicted_transposed_kernels"},
    {.op = "If", .guard = CopyResults, .shown_by = "openvino_quirks.gathered_after_branch"},
    // After no pass it fails, or gives the last run's result.
    {.op = "Loop",
     .when = MaySkipDynamicShape,
     .opsets = Since(11),
     .guard = SkipLoopByBranch,
     .shown_by = "changing_ranks.raised_rank_is_broadcast"},
    // Its optimiser gets these wrong, or crashes.
    {.op = "Where", .cure = ChosenByExpanding, .shown_by = "openvino_quirks.constant_condition"},
    {.op = "Gather", .cure = GatherByExpanding, .shown_by = "indexed_pooling.adaptive_max_pool1d"},
    {.op = "MatMul",
     .when = BroadcastsFirstOperand,
     .guard = RaiseOperands,
     .shown_by = "linalg.bilinear_layer"},
    {.op = "Reshape",
     .when = DropsAxesOfProduct,
     .guard = DropAxesBySumming,
     .shown_by = "linalg.einsum_of_vectors"},
    {.op = "Squeeze",
     .when = DropsAxesOfProduct,
     .guard = DropAxesBySumming,
     .shown_by = "complex_numbers.products"},
    {.op = "Div",
     .when = DividesLayerByZero,
     .miscomputes = "a division by a constant 0",
     .shown_by = "optimizer.division_by_zero_stays"},
});

constexpr auto kKernelQuirks = std::to_array<Quirk>({
    {.op = "Cast", .cure = CompareWithZero, .shown_by = "comparison.logical_of_numbers"},
    {.op = "Det", .rejects = "Det", .shown_by = "solvers.det"},
    // It takes no float64, and gives a real signal's spectrum one axis too many.
    {.op = "DFT", .cure = DftByMatrix, .shown_by = "fourier"},
    {.op = "Div",
     .when = IsRoundedSoon,
     .guard = CorrectQuotientInSteps,
     .shown_by = "openvino_quirks.whole_quotients"},
    {.op = "Greater", .cure = AsLess, .shown_by = "comparison.special"},
    {.op = "GreaterOrEqual", .cure = AsLess, .shown_by = "comparison.special"},
    {.op = "LSTM", .when = HasPeepholes, .cure = RecurrenceInLoop, .shown_by = "one_sequence.lstm"},
    {.op = "GRU",
     .when = HasIdentityActivation,
     .cure = RecurrenceInLoop,
     .shown_by = "fluid.recurrent.gru_forms"},
    {.op = "LSTM",
     .when = HasIdentityActivation,
     .cure = RecurrenceInLoop,
     .shown_by = "fluid.recurrent.lstm_activations"},
    // Of the layers that share an input, all but one mix up its steps and its batch.
    {.op = "GRU",
     .when = SharesDynamicBatch,
     .cure = RecurrenceInLoop,
     .shown_by = "openvino_quirks.shared_sequences"},
    {.op = "LSTM",
     .when = SharesDynamicBatch,
     .cure = RecurrenceInLoop,
     .shown_by = "openvino_quirks.shared_sequences"},
    {.op = "RNN",
     .when = SharesDynamicBatch,
     .cure = RecurrenceInLoop,
     .shown_by = "openvino_quirks.shared_sequences"},
    // It takes this for an RMS norm, although the mean has lost its axis.
    {.op = "ReduceMean",
     .when = DropsAxisOfPowers,
     .guard = MeanBySumming,
     .shown_by = "near_misses.root_mean_of_columns"},
    // Its fused attention leaves the result unwritten if there are no keys.
    {.op = "Softmax",
     .when = MayWeighNothing,
     .guard = ReshapeToItself,
     .shown_by = "large_operators.no_keys"},
    // It fuses log(exp(x) + 1) into a Softplus that is off by 2e-6, and so may be negative.
    {.op = "Add", .when = IsInSoftplus, .guard = SubtractNegative, .shown_by = "tails.softplus"},
    // It skips the cast, and computes in float32.
    {.op = "Cast",
     .when = RoundsToBfloat16,
     .guard = RoundBeforeCast,
     .shown_by = "rare_tensors.rearranged_bfloat16"},
    // It computes them once for a constant, and lets the arithmetic after them overwrite the result.
    {.op = "IsInf",
     .when = TakesConstantExpression,
     .cure = IsInfByComparing,
     .shown_by = "openvino_quirks.constant_queries"},
    {.op = "IsNaN",
     .when = TakesConstantExpression,
     .cure = IsNanByComparing,
     .shown_by = "openvino_quirks.constant_queries"},
    {.op = "LRN", .cure = BiasOfOne, .shown_by = "writers.translated_lrn"},
    {.op = "Max", .cure = BoundFirst, .shown_by = "sorting.nanmedian_lower"},
    {.op = "Min", .cure = BoundFirst, .shown_by = "sorting.nanmedian_lower"},
    {.op = "Mod", .cure = ExactRemainder, .shown_by = "openvino_quirks.remainders"},
    {.op = "NonMaxSuppression", .guard = RaiseThreshold, .shown_by = "nms.multiclass_odd_thresholds"},
    // Its normal numbers are never below -1.21.
    {.op = "RandomNormal", .cure = NormalFromUniform, .shown_by = "random_numbers.randn"},
    {.op = "RandomNormalLike", .cure = NormalFromUniform, .shown_by = "random_numbers.like"},
    // It reduces every axis.
    {.op = "ReduceL1", .opsets = Before(18), .cure = NormFormula, .shown_by = "norms.p_norm"},
    {.op = kStableTopK, .cure = PlainTopK, .shown_by = "nms.multiclass_equal_scores"},
});

// Arithmetic on narrower integers saturates.
bool HasKernel(const Node& node, size_t slot, DType dtype, int opset) {
  constexpr std::array<std::string_view, 8> kMayOverflow = {"Abs", "Add", "BitwiseNot", "Div",
                                                            "Mod", "Mul", "Neg",        "Sub"};
  if (IsInteger(dtype) && ByteSize(dtype) < 4 && std::ranges::contains(kMayOverflow, node.op)) return false;
  // What is left in float64 is refused.
  return dtype == kFloat64 || OnnxRuntimeHasKernel(node, slot, dtype, opset);
}

void RefuseWideNumbers(Model& model, const Profile& profile) {
  std::vector<Problem> problems;
  for (const Value* input : model.graph().inputs) {
    if (input->dtype() != kFloat64 || input->uses().empty()) continue;
    problems.push_back(
        {Reason::kBackendUnsupported,
         Format("{} rounds the float64 input {} to float32", profile.name, Quoted(input->name)),
         "Export the model with that input in float32."});
  }
  for (size_t slot = 0; slot < model.graph().outputs().size(); ++slot) {
    const Value* output = model.graph().outputs()[slot];
    if (output->dtype() == kFloat64) {
      model.Warn(nullptr, Reason::kPrecisionReduced,
                 Format("{} gives float64 outputs only float32's digits", profile.name),
                 "Expect float32's rounding errors and range in them.");
    }
    if (!PassesFloat32(output)) continue;
    problems.push_back({Reason::kBackendUnsupported,
                        Format("{} cannot give the output {}, a constant outside the range of float32",
                               profile.name, Quoted(model.output_names[slot])),
                        Format("Name the other outputs with {}.", Mention(Option::kOutputs))});
  }
  for (const Node* node : UnboundedArithmetic(model.graph())) {
    AddProblem(
        problems, node->origin,
        {Reason::kBackendUnsupported,
         Format("{} keeps 32 bits of an int64 input, and nothing shows that they are enough for operator {}",
                profile.name, node->origin ? Printable(node->origin->op) : node->op),
         "If its numbers fit, export the model with that input in int32, or cast it to int32 first."});
  }
  if (!problems.empty()) throw Error(std::move(problems));
}

}  // namespace

Profile OpenVinoProfile(const ConsumerOptions& /*options*/) {
  // Its guards need a Reshape that takes a length of 0.
  Profile profile{.name = "OpenVINO", .versions = kTried, .opsets = {14, kMaxOpset}};
  profile.Add(kFloat64Quirks);
  profile.Add(kIntegerQuirks);
  profile.Add(kShapeQuirks);
  profile.Add(kKernelQuirks);
  profile.large_operators = {
      {"Attention", Since(23)}, {"RMSNormalization", Since(23)}, {"RotaryEmbedding", Since(23)}};
  profile.has_kernel = HasKernel;
  profile.screen = RefuseWideNumbers;
  // It makes its own quantizers of pairs, which round ties otherwise, and its int8 kernels may saturate.
  profile.quantization.has_pairs = false;
  AddPortableSpellings(profile);
  profile.graph_guards.push_back(RestoreUnreadStarts);  // Shown by changing_ranks.unread_start.
  profile.graph_guards.push_back(GuardForOpenVino);
  profile.graph_guards.push_back(HideStackedLengths);  // Shown by tensor_array.appended_to_a_first_element.
  profile.graph_guards.push_back(DeclareShapes);       // Shown by openvino_quirks.computed_kernel.
  profile.graph_guards.push_back(ComputeEmptyConstants);  // Shown by shape.reshape_empty.
  return profile;
}

}  // namespace p2o
