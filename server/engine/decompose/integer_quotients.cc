#include "engine/decompose/integer_quotients.h"

#include <algorithm>
#include <unordered_set>

#include "engine/base/cancellation.h"
#include "engine/graph/builder.h"

namespace p2o {
namespace {

// The results that depend on no input's elements. A runtime folds more operators than we do, and may be told
// the free lengths.
using Foldable = std::unordered_set<const Value*>;

bool MayBeReciprocal(const Node& node, const Foldable& foldable) {
  if (!node.Is("Div") || IsFloat(node.output()->dtype())) return false;
  const Value* dividend = node.input(0);
  if (dividend->constant) return dividend->AsReal() == 1;
  // With a constant divisor, the quotient is folded together with the dividend.
  return foldable.contains(dividend) && !node.input(1)->constant && dividend->fixed_size().value_or(1) == 1;
}

}  // namespace

// What reads the quotient does not matter, as the runtime may drop the nodes or the branch before a Mul.
void HideIntegerReciprocals(Model& model) {
  Foldable foldable;
  const auto is_foldable = [&](const Value* x) { return !x || x->constant || foldable.contains(x); };
  ForEachNode(model.graph(), [&](Node& node) {
    ThrowIfCancelled(model.stop());
    const bool may_fold =
        node.Is("Shape") || node.Is("Size") || std::ranges::all_of(node.inputs(), is_foldable);
    if (!MayBeReciprocal(node, foldable)) {
      if (may_fold) foldable.insert(node.outputs().begin(), node.outputs().end());
      return;
    }
    // Negating twice is exact in every integer type, as it wraps.
    Builder b(model, node);
    Value* hidden = b.Sub(0, b.Sub(0, b.Emit("Div", node.inputs())));
    if (hidden->producer()) hidden->type = node.output()->type;
    if (may_fold) foldable.insert(hidden);
    ReplaceNode(node, hidden);
  });
}

}  // namespace p2o
