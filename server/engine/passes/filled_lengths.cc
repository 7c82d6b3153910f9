#include "engine/passes/filled_lengths.h"

#include <algorithm>

#include "engine/graph/traits.h"

namespace p2o {
namespace {

bool HasShapes(const Node& node) {
  return node.input(0) && node.input(0)->type.shape && !node.outputs().empty() && node.output()->type.shape;
}

}  // namespace

// Bodies are left out, because what holds in a branch need not hold when it is not taken.
FilledLengths::FilledLengths(const Graph& graph) {
  for (const Node& node : graph.nodes()) {
    if (!Has(node, Trait::kConvolves) || !HasShapes(node)) continue;
    for (const Value* image : {node.input(0), node.output()}) {
      for (int64_t axis = 2; axis < image->rank(); ++axis) Add(image->dim(axis));
    }
  }
  for (const Node& node : graph.nodes()) {
    if (HasShapes(node)) AddResultOf(node);
  }
}

void FilledLengths::Add(Dim length) {
  if (length.is_symbol()) symbols_.insert(length.value());
}

// If the lengths that may be 0 all stay as they are, the others share out a product that is not.
void FilledLengths::AddReshaped(const Shape& from, Shape to) {
  for (const Dim length : from) {
    if ((*this)(length)) continue;
    const auto same = std::ranges::find(to, length);
    if (same == to.end()) return;
    to.erase(same);
  }
  for (const Dim length : to) Add(length);
}

void FilledLengths::AddResultOf(const Node& node) {
  const Shape& from = node.input(0)->shape();
  const Shape& to = node.output()->shape();
  if (Has(node, Trait::kReshapes)) {
    AddReshaped(from, to);
    return;
  }
  const bool keeps_axes_filled = Has(node, Trait::kPools | Trait::kBroadcasts) || node.Is("Concat") ||
                                 node.Is("Pad") || node.Is("Resize");
  for (size_t axis = 0; keeps_axes_filled && from.size() == to.size() && axis < from.size(); ++axis) {
    if (from[axis].is_symbol() && (*this)(from[axis])) Add(to[axis]);
  }
}

}  // namespace p2o
