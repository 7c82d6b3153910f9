// Spellings that one runtime needs and that cost the others nothing, so that a file serves wherever it is
// loaded. They also keep every backend's file fit for `verify`, which runs it in ONNX Runtime.

#include <array>

#include "engine/consumers/conditions.h"
#include "engine/consumers/onnxruntime_kernels.h"
#include "engine/consumers/profiles.h"
#include "engine/decompose/elementary.h"
#include "engine/decompose/integer_quotients.h"
#include "engine/decompose/math.h"
#include "engine/decompose/near_misses.h"
#include "engine/decompose/network.h"
#include "engine/decompose/plain_shapes.h"
#include "engine/decompose/rare_operands.h"
#include "engine/decompose/rounded_quotients.h"
#include "engine/decompose/separation.h"
#include "engine/decompose/short_windows.h"
#include "engine/decompose/tensor.h"
#include "engine/graph/windows.h"

namespace p2o {
namespace {

bool ChoosesBoxes(const Node& node) {
  return node.origin && (node.origin->op.contains("nms") || node.origin->op.contains("_proposals"));
}

constexpr auto kQuirks = std::to_array<Quirk>({
    // OpenVINO may lose the result of an If in the first run. Copying a detector's few places costs nothing.
    {.op = "If", .when = ChoosesBoxes, .guard = CopyResults, .shown_by = "nms.multiclass_no_boxes"},
    // ONNX Runtime 1.21 to 1.30 compare the low halves of int64 as signed. Its Less and Greater do not.
    {.op = "Clip", .when = MayPassInt32, .cure = ClipOtherTypes, .shown_by = "arithmetic_types"},
    {.op = "Max", .when = MayPassInt32, .cure = IntegerExtreme, .shown_by = "arithmetic_types"},
    {.op = "Min", .when = MayPassInt32, .cure = IntegerExtreme, .shown_by = "arithmetic_types"},
    {.op = "Sign", .when = MayPassInt32, .cure = SignByComparing, .shown_by = "arithmetic_types"},
    // It fuses x * Sigmoid(x) into an operator that has no float64 kernel.
    {.op = "Sigmoid", .cure = Float64Sigmoid, .shown_by = "activation"},
    {.op = "GridSample",
     .when = Takes<DType::kFloat64>,
     .opsets = Before(20),
     .cure = GridSampleByGathering,
     .shown_by = "sampling"},
    // Its variance is a difference of squares, in which a large mean swamps the rest.
    {.op = "LayerNormalization",
     .when = Takes<DType::kFloat64>,
     .cure = LayerNormalizationFormula,
     .shown_by = "float64.layer_norm_of_times"},
    // It reads outside the tensor when it wraps more than once.
    {.op = "Pad", .cure = WrappingPad, .shown_by = "padding"},
    // Its kernel for float16 fails when it meets a reduction.
    {.op = "ScatterElements", .cure = ScatterInFloat32, .shown_by = "scattering"},
    // It runs in parallel, and may lose one of two updates to the same element.
    {.op = "ScatterND", .cure = ScatterOneByOne, .shown_by = "scattering"},
    // With `num_outputs`, it rejects an axis of length 0.
    {.op = "Split", .opsets = Since(18), .cure = SplitByLengths, .shown_by = "shape"},
    // It fuses a Transpose into MatMul, and then crashes on operands of two ranks, or ignores it for a
    // vector.
    // What it fuses into a product of float64 has no kernel, or rounds a factor to float32.
    // A fused factor that is infinite gives 0 for an empty sum.
    {.op = "MatMul", .guard = KeepProductApart, .shown_by = "near_misses"},
    {.op = "Gemm", .when = Takes<DType::kFloat64>, .guard = KeepProductApart, .shown_by = "near_misses"},
    // It skips the first of two casts that each lose something, so that 0.5 as an integer is true.
    {.op = "Cast", .when = NarrowsAnotherCast, .guard = SeparateInput<0>, .shown_by = "near_misses"},
    // It merges Relu into Clip, and then fails to load.
    {.op = "Clip", .when = ClipsRareRelu, .guard = SeparateInput<0>, .shown_by = "near_misses"},
    // It makes a Slice of the two, in which a negative bound counts from the end.
    {.op = "Gather", .when = GathersSignedRange, .guard = SeparateInput<1>, .shown_by = "near_misses"},
    // It fuses normalisations without a look at the exponent, the axes or the shapes.
    {.op = "Sqrt", .when = IsInOddNormalization, .guard = SeparateInput<0>, .shown_by = "near_misses"},
    {.op = "LayerNormalization",
     .when = NormalizesAxesOfSum,
     .guard = SeparateInput<0>,
     .shown_by = "near_misses"},
    {.op = "BatchNormalization",
     .when = NormalizesRearrangedProduct,
     .guard = SeparateInput<0>,
     .shown_by = "near_misses"},
    // It takes any constant of one element for a float32 scalar, and an empty one for a neutral one.
    {.op = "Add", .cure = PlainConstantOperand, .shown_by = "near_misses"},
    {.op = "Div", .cure = PlainConstantOperand, .shown_by = "near_misses"},
    {.op = "Mul", .cure = PlainConstantOperand, .shown_by = "near_misses"},
    {.op = "Sub", .cure = PlainConstantOperand, .shown_by = "near_misses"},
    // It drops one that lengthens no axis.
    {.op = "Expand", .cure = EmptyBySlicing, .shown_by = "near_misses"},
    // It merges padding with zeros into the pool that follows. A maximum then ignores those zeros, a mean
    // miscounts them from opset 19, and a wide margin fails to load.
    {.op = "Pad",
     .when = PadsZerosForPool,
     .opsets = Before(11),
     .guard = KeepPadFromPool,
     .shown_by = "padding"},
    {.op = "Pad",
     .when = PadsZerosForPool,
     .opsets = Since(11),
     .guard = PadWithNegativeZeros,
     .shown_by = "padding"},
    // A window that overhangs a short input. ONNX takes none, and the runtimes take one, none or crash.
    {.op = "AveragePool",
     .when = MayOverhang,
     .opsets = Before(10),
     .cure = RequireWindowsToFit,
     .shown_by = "short_windows"},
    {.op = "Conv",
     .when = MayOverhang,
     .opsets = Before(10),
     .cure = RequireWindowsToFit,
     .shown_by = "short_windows"},
    {.op = "MaxPool",
     .when = MayOverhang,
     .opsets = Before(10),
     .cure = RequireWindowsToFit,
     .shown_by = "short_windows"},
    {.op = "AveragePool",
     .when = MayOverhang,
     .opsets = Since(10),
     .guard = PadShortWindows,
     .shown_by = "short_windows"},
    {.op = "Conv",
     .when = MayOverhang,
     .opsets = Since(10),
     .guard = PadShortWindows,
     .shown_by = "short_windows"},
    {.op = "MaxPool",
     .when = MayOverhang,
     .opsets = Since(10),
     .guard = PadShortWindows,
     .shown_by = "short_windows"},
});

constexpr auto kOpenVinoQuirks = std::to_array<Quirk>({
    // It multiplies by the reciprocal, so an upsampled pixel comes from its neighbour.
    {.op = "Div",
     .when = SpacesPositions,
     .opsets = Since(9),
     .guard = CorrectQuotient,
     .shown_by = "openvino_quirks.nearest_to_size_of_other"},
    // It ignores the lengths if the number of steps is free.
    {.op = "GRU", .when = HasLengths, .cure = ClipAtLargest, .shown_by = "recurrent.gru_lengths_both_ways"},
    {.op = "LSTM",
     .when = HasLengths,
     .cure = ClipAtLargest,
     .shown_by = "recurrent.lstm_lengths_and_states"},
    {.op = "RNN",
     .when = HasLengths,
     .cure = ClipAtLargest,
     .shown_by = "recurrent.simple_rnn_relu_lengths_both_ways"},
    // It returns empty results if one that nothing reads changes its shape, and takes [] for a scalar.
    {.op = "Loop",
     .opsets = Since(9),
     .guard = ShowChangingShapes,
     .shown_by = "openvino_quirks.growing_cache"},
    // It applies a vector of slopes to the channels if it fits them too.
    {.op = "PRelu", .cure = SlopeOfFullRank, .shown_by = "activation.prelu_channels_last"},
    // It does not load unless it can tell that a box has four numbers.
    {.op = "RoiAlign", .guard = DeclareBoxes, .shown_by = "regions.second_stage"},
});

}  // namespace

void AddPortableSpellings(Profile& profile) {
  profile.quirks.append_range(kQuirks);
  profile.quirks.append_range(kOpenVinoQuirks);
  if (!profile.has_kernel) profile.has_kernel = OnnxRuntimeHasKernel;
  // ONNX Runtime rewrites (1 / x) * y as y / x, also for integers, where the two differ.
  profile.graph_guards.push_back(HideIntegerReciprocals);
}

}  // namespace p2o
