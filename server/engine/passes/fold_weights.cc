#include <algorithm>
#include <unordered_map>

#include "engine/base/cancellation.h"
#include "engine/base/checked_math.h"
#include "engine/graph/lazy_tensors.h"
#include "engine/graph/rearrangement.h"
#include "engine/graph/slicing.h"
#include "engine/passes/passes.h"

// Folds rearrangements of constants that are too large to load. The results are lazy too.

namespace p2o {
namespace {

constexpr int64_t kNegligibleElements = 1 << 12;

std::optional<Tensor> SliceRows(const Node& node) {
  const auto slices = SlicedAxes(node);
  if (!slices || slices->size() != 1 || slices->front().axis != 0) return std::nullopt;
  const std::optional<IndexRange> range = Resolve(slices->front(), node.input(0)->dim(0));
  if (!range || range->step != 1) return std::nullopt;
  return LazyRows(*node.input(0)->constant, range->first, range->count);
}

std::optional<Tensor> Rearranged(const Node& node) {
  const Values moved = MovedOperands(node);
  if (moved.empty() || std::ranges::any_of(moved, [](const Value* value) { return !value->constant; }))
    return std::nullopt;
  const std::optional<std::vector<int64_t>> shape = node.output()->fixed_shape();
  if (!shape) return std::nullopt;
  const Tensor& tensor = *moved.front()->constant;
  if (OnlyReshapes(node)) return tensor.Reshaped(*shape);
  if (node.Is("Slice")) return SliceRows(node);
  if (!node.Is("Concat") ||
      CheckedProduct(std::span(*shape).first(node.output()->Axis(node.Int("axis", 0)))) != 1) {
    return std::nullopt;
  }
  std::vector<Tensor> parts;
  for (const Value* part : moved) parts.push_back(*part->constant);
  return LazyJoin(parts, *shape);
}

// True if folding every use leaves the file no larger. A weight that is also used as it is would be stored
// twice.
bool IsSpentByFolding(const Value* weight) {
  int64_t left = weight->constant->size();
  if (left <= kNegligibleElements || weight->uses().size() == 1) return true;
  for (const Use& use : weight->uses()) {
    const std::optional<Tensor> folded = use.node->Is("Slice") ? Rearranged(*use.node) : std::nullopt;
    if (!folded || folded->size() > left) return false;
    left -= folded->size();
  }
  return true;
}

// One copy of a small weight is negligible, but a Concat may name it any number of times.
int64_t CopiedBytes(const Values& weights) {
  int64_t bytes = 0;
  for (const Value* weight : weights) {
    if (weight->uses().size() > 1 && weight->constant->size() <= kNegligibleElements)
      bytes += weight->constant->bytes()->size();
  }
  return bytes;
}

}  // namespace

bool FoldWeights(Model& model) {
  bool changed = false;
  std::unordered_map<const Value*, bool> is_spent;
  const auto may_fold = [&](const Value* weight) {
    const auto [entry, is_new] = is_spent.try_emplace(weight);
    if (is_new) entry->second = IsSpentByFolding(weight);
    return entry->second;
  };
  ForEachNode(model.graph(), [&](Node& node) {
    ThrowIfCancelled(model.stop());
    std::optional<Tensor> tensor = Rearranged(node);
    if (!tensor || !std::ranges::all_of(MovedOperands(node), may_fold)) return;
    if (!model.ReserveMemory(std::min(CopiedBytes(MovedOperands(node)), tensor->bytes()->size()))) return;
    ReplaceNode(node, model.Constant(*std::move(tensor), node.input(0)->name));
    changed = true;
  });
  return changed;
}

}  // namespace p2o
