#include "engine/consumers/openvino_guards.h"

#include <algorithm>
#include <array>

#include "engine/consumers/guard_table.h"
#include "engine/decompose/barriers.h"
#include "engine/decompose/empty_batch.h"
#include "engine/decompose/empty_operands.h"
#include "engine/decompose/plain_shapes.h"
#include "engine/decompose/rare_operands.h"
#include "engine/decompose/stable_sorting.h"
#include "engine/decompose/tensor.h"
#include "engine/graph/traits.h"

namespace p2o {
namespace {

template <class Predicate>
bool AnyUse(const Node& node, Predicate predicate) {
  return std::ranges::any_of(node.output()->uses(), predicate);
}

bool MayBroadcastToNothing(const Node& node) {
  return MayBeEmpty(node.output()) && AnyUse(node, [](const Use& use) {
           return Has(*use.node, Trait::kElementwise | Trait::kBroadcasts);
         });
}

bool IsIntegerDivisor(const Node& node) {
  return IsInteger(node.output()->dtype()) && AnyUse(node, [](const Use& use) {
           return use.slot == 1 && (use.node->Is("Div") || use.node->Is("Mod"));
         });
}

bool WeighsOneKey(const Node& softmax) {
  const Value* weights = softmax.output();
  return weights->type.shape && weights->rank() > 1 && weights->dim(-1) == 1 &&
         AnyUse(softmax, [](const Use& use) { return use.node->Is("MatMul"); });
}

bool StridesOverPaddedPoints(const Node& convolution) {
  const auto exceeds = [&](std::string_view name, int64_t least) {
    const auto* numbers = convolution.Find<std::vector<int64_t>>(name);
    return numbers && std::ranges::any_of(*numbers, [&](int64_t n) { return n > least; });
  };
  return !exceeds("kernel_shape", 1) && exceeds("strides", 1) && exceeds("pads", 0);
}

bool TakesRealsLikeShape(const Node& node) {
  const Value* x = node.input(0);
  return IsFloat(x->dtype()) && x->type.shape && x->rank() <= 1;
}

bool MayPadEmptyBatch(const Node& pad) {
  const Value* x = pad.input(0);
  return x->type.shape && x->rank() > 1 && (MayBeZero(x->dim(0)) || MayBeZero(x->dim(1)));
}

// First, as their nodes need the other guards.
constexpr auto kOrders = std::to_array<Quirk>({
    {.op = "TopK", .when = GivesPlaces, .guard = BreakTiesByPlace, .shown_by = "sorting.sort_stable"},
});

constexpr auto kGuards = std::to_array<Quirk>({
    // On an empty batch it gives up in silence, and the outputs stay those of the last run.
    {.op = "AveragePool", .cure = PoolOfFilledBatch, .shown_by = "openvino_quirks.pools_of_nothing"},
    {.op = "LpPool", .cure = PoolOfFilledBatch, .shown_by = "openvino_quirks.pools_of_nothing"},
    {.op = "MaxPool", .cure = PoolOfFilledBatch, .shown_by = "openvino_quirks.pools_of_nothing"},
    {.op = "Pad",
     .when = MayPadEmptyBatch,
     .cure = PadByGathering,
     .shown_by = "openvino_quirks.mirrored_nothing"},
    // It bounds the result's length by those for the shortest and the longest operand, but it peaks in
    // between.
    {.op = "Slice", .cure = SliceFromFront, .shown_by = "openvino_quirks.slice_of_slice"},
    // It moves arithmetic before a broadcast, whose lengths it then makes at least 1.
    {.op = "ConstantOfShape",
     .when = MayBroadcastToNothing,
     .cure = WithCopiedResult,
     .shown_by = "openvino_quirks.filled_nothing"},
    {.op = "Expand",
     .when = MayBroadcastToNothing,
     .cure = WithCopiedResult,
     .shown_by = "openvino_quirks.filled_nothing"},
    // It makes a Reshape of one that moves only axes of length 1, in which a 0 copies another length.
    {.op = "Transpose", .cure = EmptyTransposeByReshape, .shown_by = "openvino_quirks.moved_unit_axis"},
    // It drops an operator whose constant is neutral, or one number, and with it the constant's axes.
    {.cure = WithRankOfConstant, .shown_by = "openvino_quirks.rank_from_constant"},
    // It fuses the division into the product, with the operands swapped.
    {.op = "ReduceProd",
     .when = IsIntegerDivisor,
     .cure = WithCopiedResult,
     .shown_by = "openvino_quirks.by_size"},
    {.op = "Size", .when = IsIntegerDivisor, .cure = WithCopiedResult, .shown_by = "openvino_quirks.by_size"},
    // Its fused attention does not load.
    {.op = "Softmax", .when = WeighsOneKey, .cure = WithCopiedResult, .shown_by = "openvino_quirks.one_key"},
    // It moves the strides into the layer before, and forgets the padding.
    {.op = "Conv",
     .when = StridesOverPaddedPoints,
     .cure = WithCopiedOperand,
     .shown_by = "openvino_quirks.strided_padded_points"},
    // In a loop it writes into the operand, and the next pass sees that.
    {.op = "ScatterElements", .cure = WithCopiedCapture, .shown_by = "openvino_quirks.scatter_into_capture"},
    {.op = "ScatterND", .cure = WithCopiedCapture, .shown_by = "openvino_quirks.scatter_into_capture"},
    // It drops it from what is computed from shapes and constants, as if that were never negative.
    {.op = "Abs",
     .when = TakesRealsLikeShape,
     .cure = AbsBySelecting,
     .shown_by = "openvino_quirks.remainder_of_range"},
});

}  // namespace

void GuardForOpenVino(Model& model) {
  ApplyOnce(kOrders, model);
  ApplyOnce(kGuards, model);
}

}  // namespace p2o
