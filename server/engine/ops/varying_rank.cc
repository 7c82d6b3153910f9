#include "engine/ops/varying_rank.h"

#include <algorithm>
#include <ranges>
#include <vector>

#include "engine/graph/builder.h"

namespace p2o {
namespace {

bool SqueezesFreeAxis(const Node& node) {
  if (!node.Is("Squeeze") || !node.origin->op.starts_with("squeeze") || !node.input(1)) return false;
  const std::vector<int64_t> axes = node.input(1)->AsInts().value();
  return std::ranges::any_of(axes, [&](int64_t axis) { return !node.input(0)->dim(axis).is_number(); });
}

// Its result has a rank only because the file declares one.
bool SqueezesWhateverIsOne(const Node& node) {
  return node.Is("Squeeze") && !node.input(1) && node.output()->type.shape;
}

// From the last axis, so that the earlier ones keep their places whatever happens.
Value* SqueezeIfOne(Builder& b, const Node& squeeze) {
  Value* const x = squeeze.input(0);
  Value* result = x;
  const std::vector<int64_t> axes = squeeze.input(1)->AsInts().value();
  for (const int64_t axis : std::views::reverse(axes)) {
    const auto drop = [&] { return b.Emit("Squeeze", {result, b.Ints({axis})}); };
    result = b.If(b.Equal(b.Length(x, axis), 1), drop, [&] { return result; }).front();
  }
  result->type.shape = b.model().symbols().FromDeclared(std::vector<int64_t>(squeeze.output()->rank(), -1));
  return result;
}

// Hands the result on through a node that fails at run time if its shape has another length than the declared
// one. The result itself loses its rank, so that no pass takes that node for needless.
void GuardRank(Model& model, Node& squeeze) {
  const Type declared = squeeze.output()->type;
  Builder b(model, squeeze);
  Value* x = b.Emit("Squeeze", {squeeze.input(0)});
  const auto rank = std::ssize(*declared.shape);
  Value* guarded =
      b.Emit("Reshape", {x, rank == 0 ? b.Ints({}) : b.Emit("Reshape", {b.ShapeOf(x), b.Ints({rank})})});
  guarded->type = declared;
  ReplaceNode(squeeze, guarded);
}

void Handle(Model& model, Node& node) {
  Value* const result = node.output();
  const bool has_axes = node.input(1) != nullptr;
  constexpr const char* kRemedy = "To get one rank, export the model with that length fixed.";
  bool is_assumed = false;
  for (const Use use : std::vector(result->uses().begin(), result->uses().end())) {
    if (use.node != &model.graph().end()) {
      model.Warn(node.origin, Reason::kRankAssumed,
                 "a rank depends on the inputs, and the model holds only for the declared one", kRemedy);
      is_assumed = true;
      continue;
    }
    model.Warn(node.origin, Reason::kOutputRankVaries,
               "an output's rank depends on the inputs, so it may differ from the declared one", kRemedy);
    Builder b(model, *use.node);
    b.set_origin(node.origin);
    if (has_axes) use.node->SetInput(use.slot, SqueezeIfOne(b, node));
  }
  // With axes, ONNX's Squeeze already fails for a length other than 1.
  if (is_assumed && !has_axes) GuardRank(model, node);
}

}  // namespace

void HandleVaryingRanks(Model& model) {
  // Found first, because the nodes that handle them vary in rank too.
  std::vector<Node*> varying;
  ForEachNode(model.graph(), [&](Node& node) {
    if (SqueezesFreeAxis(node) || SqueezesWhateverIsOne(node)) varying.push_back(&node);
  });
  for (Node* squeeze : varying) Handle(model, *squeeze);
}

}  // namespace p2o
