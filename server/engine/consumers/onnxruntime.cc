#include <array>

#include "engine/consumers/conditions.h"
#include "engine/consumers/profiles.h"
#include "engine/decompose/detection.h"
#include "engine/decompose/elementary.h"
#include "engine/decompose/empty_batch.h"
#include "engine/decompose/extreme_places.h"
#include "engine/decompose/integer_reductions.h"
#include "engine/decompose/open_operands.h"
#include "engine/decompose/random.h"
#include "engine/decompose/separation.h"
#include "engine/decompose/special_values.h"
#include "engine/decompose/spectral.h"
#include "engine/decompose/transformer.h"
#include "engine/decompose/unread_results.h"

namespace p2o {
namespace {

// Versions up to 1.20 read no later ones.
constexpr Between<int> kOldOpsets = Before(22);

constexpr auto kQuirks = std::to_array<Quirk>({
    // It reduces integers in float64, which rounds from 2^53 on, and saturates where Paddle wraps.
    {.op = "ReduceProd", .versions = Since(1, 27), .cure = ExactProduct, .shown_by = "exact_integers"},
    {.op = "ReduceSum",
     .versions = Since(1, 27),
     .opsets = Before(11),
     .cure = ExactSumOfHalves,
     .shown_by = "exact_integers"},
    {.op = "ReduceSum",
     .versions = Since(1, 27),
     .opsets = Since(11),
     .cure = ExactRunningSum,
     .shown_by = "exact_integers"},
    // It has no kernels for these types.
    {.op = "ArgMax",
     .when = Takes<DType::kInt64>,
     .versions = Before(1, 20),
     .opsets = kOldOpsets,
     .cure = PlaceByTopK,
     .shown_by = "reduction.int64"},
    {.op = "ArgMin",
     .when = Takes<DType::kInt64>,
     .versions = Before(1, 20),
     .opsets = kOldOpsets,
     .cure = PlaceByTopK,
     .shown_by = "reduction.argmin"},
    {.op = "ArgMax",
     .when = Takes<DType::kFloat64>,
     .versions = Before(1, 20),
     .opsets = Before(11),
     .cure = PlaceByComparing,
     .shown_by = "old_runtimes.places_float64"},
    {.op = "ArgMin",
     .when = Takes<DType::kFloat64>,
     .versions = Before(1, 20),
     .opsets = Before(11),
     .cure = PlaceByComparing,
     .shown_by = "old_runtimes.places_float64"},
    {.op = "ReduceL1",
     .when = Takes<DType::kFloat64>,
     .versions = Before(1, 20),
     .opsets = kOldOpsets,
     .cure = NormFormula,
     .shown_by = "norms.p_norm_float64"},
    {.op = "ReduceL2",
     .when = Takes<DType::kFloat64>,
     .versions = Before(1, 20),
     .opsets = kOldOpsets,
     .cure = NormFormula,
     .shown_by = "norms.frobenius_norm_float64"},
    {.op = "ReduceProd",
     .when = Takes<DType::kFloat64>,
     .versions = Before(1, 20),
     .opsets = kOldOpsets,
     .cure = ProductByHalving,
     .shown_by = "reduction.arithmetic_float64"},
    // It keeps the NaN of only one operand.
    {.op = "Max",
     .when = MustKeepNan,
     .versions = Before(1, 19),
     .opsets = {9, kOldOpsets.last},
     .guard = KeepNan,
     .shown_by = "elementwise.extremes_keep_nan"},
    {.op = "Min",
     .when = MustKeepNan,
     .versions = Before(1, 19),
     .opsets = {9, kOldOpsets.last},
     .guard = KeepNan,
     .shown_by = "elementwise.extremes_keep_nan"},
    // It gives NaN for infinity, and 0 for -0.
    {.op = "Sqrt",
     .when = MayTakeZeroOrInfinity,
     .versions = Before(1, 21),
     .opsets = Before(9),
     .guard = RootInFloat64,
     .shown_by = "unary_math.algebraic_special"},
    {.op = "Sqrt",
     .when = MayTakeZeroOrInfinity,
     .versions = Before(1, 21),
     .opsets = {9, kOldOpsets.last},
     .guard = PassZeroAndInfinity,
     .shown_by = "unary_math.algebraic_special"},
    // It fails on an empty axis.
    {.op = "ReduceMax",
     .when = MayBeExtremeOfNothing,
     .versions = Before(1, 21),
     .opsets = kOldOpsets,
     .guard = AppendNeutral,
     .shown_by = "reduction.empty_at_run_time"},
    {.op = "ReduceMin",
     .when = MayBeExtremeOfNothing,
     .versions = Before(1, 21),
     .opsets = kOldOpsets,
     .guard = AppendNeutral,
     .shown_by = "results_of_nothing.p_norm"},
    // 1.23.0 gives each head the keys of another group. It reads no later opset.
    {.op = "Attention",
     .versions = Before(1, 24),
     .opsets = Before(24),
     .cure = AttentionWithoutGroups,
     .shown_by = "large_operators"},
    // It rejects an empty batch, and no queries or no keys.
    {.op = "Attention", .cure = AttentionOnFilledAxes, .shown_by = "large_operators"},
    // It copies an int8 pair past such a node, turns the copy into uint8 by halves, and then fails to load.
    {.op = "DequantizeLinear",
     .when = DequantizesInt8Activation,
     .versions = Since(1, 27),
     .opsets = Since(21),
     .guard = KeepPairFromRearranging,
     .shown_by = "rearranged_pairs"},
    // Its method loses more digits the longer the signal is.
    {.op = "DFT", .opsets = Since(17), .cure = DftInFloat64, .shown_by = "fourier"},
    // Its optimiser reads the bias, and aborts without one.
    {.op = "LayerNormalization",
     .versions = Before(1, 20),
     .opsets = {17, kOldOpsets.last},
     .cure = WithBias,
     .shown_by = "open_operands.layer_norm"},
    // Its variance is a difference of squares, in which a large mean swamps the rest.
    {.op = "LayerNormalization",
     .when = NormalizesRawData,
     .versions = Before(1, 25),
     .opsets = Before(26),
     .guard = CentreFirst,
     .shown_by = "opencv_quirks.norms_far_from_zero"},
    // It cannot broadcast a 1 against a 0.
    {.op = "MatMul",
     .versions = Before(1, 21),
     .opsets = {8, kOldOpsets.last},
     .cure = ProductOfWholeBatches,
     .shown_by = "open_operands.empty_batch_on_the_right"},
    // Coordinates overflow its integers.
    {.op = "GridSample",
     .when = SamplesZerosOutside,
     .guard = BoundGrid,
     .shown_by = "open_operands.far_samples"},
    // It divides by the length.
    {.op = "DFT",
     .when = MayTransformNothing,
     .versions = Before(1, 25),
     .guard = TransformAtLeastOne,
     .shown_by = "near_misses.spectrum_of_nothing"},
    // It has no kernels for the versions that opset 22 brought.
    {.op = "MaxRoiPool", .opsets = Since(22), .cure = MaxRoiPoolInLoop, .shown_by = "regions"},
    {.op = "RoiAlign", .opsets = Since(22), .cure = RoiAlignInLoop, .shown_by = "regions"},
    {.op = "RandomNormal", .opsets = Since(22), .cure = NormalByTosses, .shown_by = "random_numbers"},
    {.op = "RandomNormalLike", .opsets = Since(22), .cure = NormalByTosses, .shown_by = "random_numbers"},
    {.op = "RandomUniform", .opsets = Since(22), .cure = UniformByTosses, .shown_by = "random_numbers"},
    {.op = "RandomUniformLike", .opsets = Since(22), .cure = UniformByTosses, .shown_by = "random_numbers"},
    // An empty batch ends the process.
    {.op = "GRU",
     .when = MayHaveNoSequences,
     .opsets = Before(10),
     .cure = RequireSequences,
     .shown_by = "empty_tensors"},
    {.op = "LSTM",
     .when = MayHaveNoSequences,
     .opsets = Before(10),
     .cure = RequireSequences,
     .shown_by = "empty_tensors"},
    {.op = "GRU",
     .when = MayHaveNoSequences,
     .opsets = Since(10),
     .guard = AddSpareSequence,
     .shown_by = "empty_tensors"},
    {.op = "LSTM",
     .when = MayHaveNoSequences,
     .opsets = Since(10),
     .guard = AddSpareSequence,
     .shown_by = "empty_tensors"},
});

}  // namespace

Profile OnnxRuntimeProfile(const ConsumerOptions& options) {
  Profile profile{.name = "ONNX Runtime", .versions = Since(1, 17)};
  if (options.fuse_quantization)
    profile.quantization = {.form = QuantizationForm::kFused, .without_range = "it runs in float"};
  // DeformConv has a kernel only from 1.25, so it waits for an opset that few older versions read.
  profile.large_operators = {{"Attention", Since(23)},
                             {"RMSNormalization", Since(23)},
                             {"RotaryEmbedding", Since(23)},
                             {"DeformConv", Since(23)}};
  profile.Add(kQuirks);
  // Before 1.20, such a result overwrites another tensor, from the second run with the same shapes on.
  profile.graph_guards.push_back(ReadEveryResult);
  AddPortableSpellings(profile);
  return profile;
}

}  // namespace p2o
