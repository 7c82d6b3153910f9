// These rows keep the operator that they are about, so they cannot be cures, which repeat. And what one table
// emits needs the tables after it. So each table is applied once, in turn, and its first row that fits a node
// wins.

#include "engine/consumers/opencv_guards.h"

#include <algorithm>
#include <array>

#include "engine/consumers/guard_table.h"
#include "engine/consumers/quirk.h"
#include "engine/decompose/branches.h"
#include "engine/decompose/copies.h"
#include "engine/decompose/elementary.h"
#include "engine/decompose/empty_operands.h"
#include "engine/decompose/full_range.h"
#include "engine/decompose/indexing.h"
#include "engine/decompose/loop_forms.h"
#include "engine/decompose/plain_layers.h"
#include "engine/decompose/recurrence.h"
#include "engine/decompose/special_values.h"

namespace p2o {
namespace {

bool BroadcastsFewDoubles(const Node& node) {
  constexpr auto kArithmetic = std::to_array<std::string_view>({"Add", "Div", "Max", "Min", "Mul", "Sub"});
  if (!node.domain.empty() || !std::ranges::contains(kArithmetic, node.op) || node.inputs().size() != 2)
    return false;
  const auto may_be_four = [](const Value* x) {
    return x->dtype() == DType::kFloat64 && x->type.shape && x->rank() <= 2 &&
           x->fixed_size().value_or(4) == 4;
  };
  return std::ranges::any_of(node.inputs(), may_be_four) && node.input(0)->type != node.input(1)->type;
}

bool ServesExpm1(const Node& node) { return node.origin && node.origin->op.starts_with("expm1"); }

constexpr auto kKernels = std::to_array<Quirk>({
    {.op = "Cast", .cure = WrappingCast, .shown_by = "elementwise.cast_wraps"},
    {.op = "GatherElements",
     .cure = GatherElementsOfEqualShape,
     .shown_by = "indexing.take_along_axis_of_part"},
    {.op = "ScatterElements", .cure = ScatterElementsWithRoom, .shown_by = "sorting.histogram"},
    {.op = "Max", .when = MustKeepNan, .guard = KeepNan, .shown_by = "elementwise.extremes_keep_nan"},
    {.op = "Min", .when = MustKeepNan, .guard = KeepNan, .shown_by = "elementwise.extremes_keep_nan"},
    // It keeps the first run's zeros as the state.
    {.op = "GRU", .cure = WithInitialState, .shown_by = "recurrent.gru"},
    // Its error is about 1e-8 even near 0.
    {.op = "Tanh",
     .when = ServesExpm1,
     .cure = TanhNearZero,
     .shown_by = "unary_math.relative_accuracy_near_zero"},
    {.op = "Sign", .cure = SignKeepingNan, .shown_by = "unary_math.signs_special"},
    {.op = "Pow", .cure = PowKeepingOnes, .shown_by = "elementwise.pow"},
    // From 1e8 on they give any number, up to infinity.
    {.op = "Cos", .cure = WithinOneTurn, .shown_by = "opencv_quirks.large_angles"},
    {.op = "Sin", .cure = WithinOneTurn, .shown_by = "opencv_quirks.large_angles"},
    {.op = "Tan", .cure = WithinOneTurn, .shown_by = "opencv_quirks.large_angles"},
    {.op = "InstanceNormalization",
     .cure = NormalizeShifted,
     .shown_by = "opencv_quirks.norms_far_from_zero"},
    {.op = "LayerNormalization", .cure = NormalizeShifted, .shown_by = "opencv_quirks.norms_far_from_zero"},
    // After no pass, its results share the operands' memory for good, and what it stacks has no shape. It
    // takes a negative count for none.
    {.op = "Loop", .guard = LoopInBranch, .shown_by = "opencv_quirks.runs_again"},
});

constexpr auto kEmptyTensors = std::to_array<Quirk>({
    {.op = "ArgMax", .cure = OnFilledOperands, .shown_by = "opencv_quirks.empty_batch"},
    {.op = "ArgMin", .cure = OnFilledOperands, .shown_by = "opencv_quirks.empty_batch"},
    {.op = "CumSum", .cure = OnFilledOperands, .shown_by = "sorting.unique_empty"},
    {.op = "DFT", .cure = OnFilledOperands, .shown_by = "fourier.empty_batch"},
    {.op = "GRU", .cure = OnFilledOperands, .shown_by = "opencv_quirks.empty_batch_of_sequences"},
    {.op = "LSTM", .cure = OnFilledOperands, .shown_by = "opencv_quirks.empty_batch_of_sequences"},
    {.op = "Pad", .cure = PadToFilledRows, .shown_by = "opencv_quirks.pad_of_nothing"},
    {.op = "ReduceL1", .cure = OnFilledOperands, .shown_by = "norms.p_norm_of_nothing"},
    {.op = "ReduceL2", .cure = OnFilledOperands, .shown_by = "norms.p_norm_of_nothing"},
    {.op = "ReduceMax", .cure = OnFilledOperands, .shown_by = "reduction.empty_extremes"},
    {.op = "ReduceMean", .cure = OnFilledOperands, .shown_by = "reduction.empty"},
    {.op = "ReduceMin", .cure = OnFilledOperands, .shown_by = "reduction.empty_extremes"},
    {.op = "ReduceProd", .cure = OnFilledOperands, .shown_by = "reduction.empty"},
    {.op = "ReduceSum", .cure = OnFilledOperands, .shown_by = "reduction.empty"},
    {.op = "ReduceSumSquare", .cure = OnFilledOperands, .shown_by = "norms.p_norm_of_nothing"},
    {.op = "RNN", .cure = OnFilledOperands, .shown_by = "opencv_quirks.empty_batch_of_sequences"},
    {.op = "Slice", .cure = SliceForwardsIfEmpty, .shown_by = "rare_tensors.moved_empty"},
    {.op = "Loop", .guard = StackOnlyElements},
});

bool HasConstantMatrix(const Node& product) {
  return product.input(1)->constant && product.input(1)->rank() <= 2;
}

constexpr auto kEmptyTensorsInLayers = std::to_array<Quirk>({
    {.op = "Attention", .cure = OnFilledOperands, .shown_by = "large_operators.empty_axes"},
    {.op = "Gemm",
     .when = HasConstantMatrix,
     .cure = OnFilledOperands,
     .shown_by = "opencv_quirks.nothing_selected"},
    {.op = "MatMul",
     .when = HasConstantMatrix,
     .cure = OnFilledOperands,
     .shown_by = "opencv_quirks.empty_batch"},
    {.op = "Softmax", .cure = OnFilledOperands, .shown_by = "opencv_quirks.empty_batch"},
});

// Those rows copy each layer's operand and result, which costs a large Transformer a good part of its time.
// So it gets them only if it can come up with nothing by itself. For an empty input, OpenCV then throws.
bool NeedsGuardedLayers(Model& model) {
  constexpr int64_t kManyWeights = 1 << 20;
  int64_t weights = 0;
  bool selects = false;
  ForEachNode(model.graph(), [&](const Node& node) {
    if ((node.Is("Gemm") || node.Is("MatMul")) && HasConstantMatrix(node))
      weights += *node.input(1)->fixed_size();
    selects = selects || node.Is("NonZero") || node.Is("NonMaxSuppression") || node.Is("Compress");
  });
  return selects || weights < kManyWeights;
}

bool HasConstantStack(const Node& product) {
  return product.input(1)->constant && product.input(1)->rank() > 2 && !product.input(0)->fixed_shape();
}

bool TakesScalar(const Node& node) { return node.input(0)->type.shape && node.input(0)->rank() == 0; }

constexpr auto kMemory = std::to_array<Quirk>({
    // For a scalar they give whatever was in memory.
    {.op = "IsInf", .when = TakesScalar, .cure = IsInfByComparing, .shown_by = "unary_math.scalar"},
    {.op = "IsNaN", .when = TakesScalar, .cure = IsNanByComparing, .shown_by = "unary_math.scalar"},
    {.op = "Pow",
     .when = TakesScalar,
     .cure = IntegerPowerOfVector,
     .shown_by = "opencv_quirks.scalar_powers"},
    // It reads outside a constant stack of matrices once the batch has grown.
    {.op = "MatMul",
     .when = HasConstantStack,
     .guard = CopySecondOperand,
     .shown_by = "opencv_quirks.stack_of_weights"},
    // It takes a float64 column of four for one number.
    {.when = BroadcastsFewDoubles, .cure = OnExpandedOperands, .shown_by = "solvers.inverse_float64"},
    // The result of an If shares its branch's memory for good, so a later run overwrites what it still needs.
    {.op = "If", .guard = BranchesAsLoops, .shown_by = "opencv_quirks.runs_again"},
});

bool ComesFrom(const Value* x, std::string_view op) { return x && x->producer() && x->producer()->Is(op); }

bool IsProduct(const Value* x) { return ComesFrom(x, "MatMul") || ComesFrom(x, "Gemm"); }

bool FollowsDiv(const Node& node) { return ComesFrom(node.input(0), "Div"); }

// Div, Erf, Add, Mul and Mul are taken for GELU by the first element of each second operand.
bool ResemblesGelu(const Node& erf) {
  if (!FollowsDiv(erf)) return false;
  const auto is_number = [](const Value* x) { return x && x->dtype() == DType::kFloat32 && x->AsReal(); };
  const auto next = [](const Node* node) {
    return node && node->outputs().size() == 1 && node->output()->uses().size() == 1
               ? node->output()->uses().front().node
               : nullptr;
  };
  const Node* sum = next(&erf);
  const Node* half = next(next(sum));
  return !half || !is_number(erf.input(0)->producer()->input(1)) || !is_number(sum->input(1)) ||
         !is_number(half->input(1));
}

bool FollowsMulOrSoftplus(const Node& node) {
  return ComesFrom(node.input(0), "Mul") || ComesFrom(node.input(0), "Softplus");
}

// A gate of one number for each channel, as in squeeze-and-excitation, is taken rightly as the second
// operand.
bool GatesAnother(const Node& product) {
  return std::ranges::any_of(std::array<size_t, 2>{0, 1}, [&](size_t slot) {
    const Value* gate = product.input(slot);
    if (!ComesFrom(gate, "HardSigmoid") && !ComesFrom(gate, "Sigmoid")) return false;
    const bool is_per_channel = gate->type.shape && gate->rank() > 0 && gate->dim(-1) == 1;
    return gate->producer()->input(0) != product.input(1 - slot) && (slot == 0 || !is_per_channel);
  });
}

bool DividesByVariable(const Node& quotient) { return !quotient.input(1)->AsReal(); }

bool FollowsProductOfOtherType(const Node& node) {
  return node.bodies.empty() && std::ranges::any_of(node.inputs(), [](const Value* x) {
           return IsProduct(x) && x->dtype() != DType::kFloat32;
         });
}

bool BroadcastsComputedOperand(const Node& node) {
  return std::ranges::any_of(node.inputs(), [&](const Value* x) {
    return x->producer() && (!x->type.shape || x->type.shape != node.output()->type.shape);
  });
}

bool BroadcastsToConstant(const Node& node) {
  const auto is_constant = [](const Value* x) { return x->constant.has_value(); };
  return std::ranges::any_of(node.inputs(), is_constant) && BroadcastsComputedOperand(node);
}

bool IsNoPlainBiasOrResidual(const Node& sum) {
  const auto is_table = [](const Value* x) { return x->constant && x->rank() > 1; };
  if (std::ranges::any_of(sum.inputs(), IsProduct) && std::ranges::any_of(sum.inputs(), is_table))
    return true;
  const Value* result = sum.output();
  const bool may_be_image = IsFloat(result->dtype()) && (!result->type.shape || result->rank() > 2);
  return may_be_image ? BroadcastsComputedOperand(sum) : BroadcastsToConstant(sum);
}

// It neither fuses across an Identity, nor keeps its blocked layout of channels there.
constexpr auto kFusions = std::to_array<Quirk>({
    // The importer matches formulas by their operators alone: CELU, GELU, Mish, softplus, softmax and norms.
    {.op = "Elu", .when = FollowsDiv, .guard = CopyOperands, .shown_by = "activation.attributes"},
    {.op = "Erf", .when = ResemblesGelu, .guard = CopyOperands, .shown_by = "opencv_quirks.near_formulas"},
    {.op = "Tanh",
     .when = FollowsMulOrSoftplus,
     .guard = CopyOperands,
     .shown_by = "opencv_quirks.near_formulas"},
    {.op = "Log", .guard = CopyOperands, .shown_by = "opencv_quirks.near_formulas"},
    // It takes this for a swish, whatever the gate is made from.
    {.op = "Mul", .when = GatesAnother, .guard = CopyOperands, .shown_by = "opencv_quirks.gate_of_another"},
    // These, like Log, would also turn the unused channels of a block into NaN, which the next Conv sums up.
    {.op = "Div",
     .when = DividesByVariable,
     .guard = CopyOperands,
     .shown_by = "opencv_quirks.between_convolutions"},
    {.op = "Reciprocal", .guard = CopyOperands, .shown_by = "opencv_quirks.between_convolutions"},
    // What it fuses into a product or a convolution must be float32, and must leave the shape as it is.
    {.when = FollowsProductOfOtherType, .guard = CopyOperands, .shown_by = "linalg.addmm_float64"},
    {.op = "Add",
     .when = IsNoPlainBiasOrResidual,
     .guard = CopyOperands,
     .shown_by = "opencv_quirks.broadcast_results"},
    {.op = "Div",
     .when = BroadcastsToConstant,
     .guard = CopyOperands,
     .shown_by = "opencv_quirks.broadcast_results"},
    {.op = "Max",
     .when = BroadcastsToConstant,
     .guard = CopyOperands,
     .shown_by = "opencv_quirks.broadcast_results"},
    {.op = "Min",
     .when = BroadcastsToConstant,
     .guard = CopyOperands,
     .shown_by = "opencv_quirks.broadcast_results"},
    {.op = "Mul",
     .when = BroadcastsToConstant,
     .guard = CopyOperands,
     .shown_by = "opencv_quirks.broadcast_results"},
    {.op = "Sub",
     .when = BroadcastsToConstant,
     .guard = CopyOperands,
     .shown_by = "opencv_quirks.broadcast_results"},
    // The pass's number comes as a matrix.
    {.op = "Loop", .guard = ReshapePassNumber, .shown_by = "decoding.viterbi_decode"},
});

}  // namespace

void GuardForOpenCv(Model& model) {
  ApplyOnce(kKernels, model);
  ApplyOnce(kEmptyTensors, model);
  if (NeedsGuardedLayers(model)) ApplyOnce(kEmptyTensorsInLayers, model);
  ApplyOnce(kMemory, model);
  ApplyOnce(kFusions, model);
  // A body writes into the memory of the loop's operands, and fails if that is an input's.
  CopyIntoLoops(model);
  // A fusion drops a value that only a body or the caller reads, and a body's layout is not tracked.
  CopyAtBorders(model);
}

}  // namespace p2o
