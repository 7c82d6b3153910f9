#include <map>
#include <unordered_set>

#include "engine/base/cancellation.h"
#include "engine/graph/slicing.h"
#include "engine/passes/rewriting.h"

// Shortens what takes tensors apart and joins them.

namespace p2o {
namespace {

using Slices = std::vector<AxisSlice>;

// What a Slice node does, if all of it is constant.
std::optional<Slices> ConstantSlices(const Node* node) {
  const auto is_constant = [](const Value* bound) { return !bound || bound->constant; };
  if (!node || !node->Is("Slice") || !std::ranges::all_of(std::span(node->inputs()).subspan(1), is_constant))
    return std::nullopt;
  return SlicedAxes(*node);
}

// The range that a node takes, if it slices one axis in steps of 1.
std::optional<std::pair<int64_t, IndexRange>> PlainRange(const Node* node) {
  const std::optional<Slices> slices = ConstantSlices(node);
  if (!slices || slices->size() != 1 || slices->front().step != 1) return std::nullopt;
  const auto range = Resolve(slices->front(), node->input(0)->dim(slices->front().axis));
  if (!range || range->count == 0) return std::nullopt;
  return std::pair(slices->front().axis, *range);
}

std::optional<AxisSlice> Composed(const AxisSlice& first, const AxisSlice& second, Dim length) {
  const std::optional<IndexRange> outer = Resolve(first, length);
  const std::optional<IndexRange> inner = outer ? Resolve(second, outer->count) : std::nullopt;
  if (!inner || outer->step < 0 || inner->step < 0 || inner->count == 0) return std::nullopt;
  const int64_t start = outer->first + inner->first * outer->step;
  const int64_t step = inner->count == 1 ? 1 : outer->step * inner->step;
  return AxisSlice{first.axis, start, start + (inner->count - 1) * step + 1, step};
}

Values SliceOfSlice(const Node& node, Builder& b) {
  const Node* earlier = SoleProducerOf(node.input(0), "Slice");
  std::optional<Slices> slices = ConstantSlices(earlier);
  const std::optional<Slices> later = slices ? ConstantSlices(&node) : std::nullopt;
  if (!later) return {};
  for (const AxisSlice& slice : *later) {
    const auto same = std::ranges::find(*slices, slice.axis, &AxisSlice::axis);
    if (same == slices->end()) {
      slices->push_back(slice);
    } else if (const auto both = Composed(*same, slice, earlier->input(0)->dim(slice.axis))) {
      *same = *both;
    } else {
      return {};
    }
  }
  std::vector<int64_t> axes, starts, ends, steps;  // NOLINT(*-isolate-declaration)
  for (const AxisSlice& slice : *slices) {
    axes.push_back(slice.axis);
    starts.push_back(slice.start.value());
    ends.push_back(slice.end.value());
    steps.push_back(slice.step.value());
  }
  return b.Slice(earlier->input(0), axes, starts, ends, steps);
}

// x[i] is a slice of one index, and then a squeeze.
Values SqueezeOfSlice(const Node& node, Builder& b) {
  const Node* slice = SoleProducerOf(node.input(0), "Slice");
  const std::optional<Slices> slices = ConstantSlices(slice);
  if (!slices || slices->size() != 1 || !node.input(1)) return {};
  const AxisSlice& only = slices->front();
  if (node.input(1)->AsInts() != std::vector{only.axis} || only.step != 1) return {};
  if (const auto range = PlainRange(slice))
    return b.Gather(slice->input(0), b.Int(range->second.first), only.axis);
  // The squeeze fails if the index lies outside the axis, as the gather will.
  const int64_t start = only.start.value();
  if (start < 0 || start == kToEnd || only.end != start + 1) return {};
  return b.Gather(slice->input(0), b.Int(start), only.axis);
}

Values ConcatOfConcat(const Node& node, Builder& b) {
  constexpr size_t kMostParts = 64;  // A longer list would be copied again for each link of a chain.
  const int64_t axis = node.Int("axis", 0);
  Values parts;
  for (Value* part : node.inputs()) {
    const Node* inner = SoleProducerOf(part, "Concat");
    parts.append_range(inner && inner->Int("axis", 0) == axis ? inner->inputs() : Values(part));
  }
  return parts.size() > node.inputs().size() && parts.size() <= kMostParts ? b.Concat(parts, axis) : Values();
}

// Slices that share out an axis among them are one Split. They are all replaced when the first is met.
bool SplitAmongSlices(Model& model) {
  bool changed = false;
  std::unordered_set<const Value*> seen;
  ForEachNode(model.graph(), [&](Node& node) {
    ThrowIfCancelled(model.stop());
    const auto first = PlainRange(&node);
    Value* x = node.input(0);
    if (!first || x->constant || x->elements || !seen.insert(x).second) return;
    std::map<int64_t, std::pair<int64_t, Value*>> by_start;
    for (const Use& use : x->uses()) {
      const auto range = &use.node->graph() == &node.graph() ? PlainRange(use.node) : std::nullopt;
      if (range && range->first == first->first)
        by_start.try_emplace(range->second.first, range->second.count, use.node->output());
    }
    std::vector<int64_t> lengths;
    int64_t covered = 0;
    for (const auto& [start, part] : by_start) {
      if (start != covered) return;
      covered += lengths.emplace_back(part.first);
    }
    if (lengths.size() < 2 || x->dim(first->first) != covered) return;
    Builder b(model, node);
    const Values parts = b.Split(x, first->first, lengths);
    auto part = parts.begin();
    for (const auto& [start, slice] : by_start) {
      (*part)->type = slice.second->type;  // Inference reads no very long list of lengths.
      ReplaceUses(slice.second, *part++);
    }
    changed = true;
  });
  return changed;
}

}  // namespace

bool MergeSlices(Model& model) {
  const bool merged = Rewrite(model, [](Node& node, Builder& b) -> Values {
    if (node.Is("Slice")) return SliceOfSlice(node, b);
    if (node.Is("Squeeze")) return SqueezeOfSlice(node, b);
    return node.Is("Concat") ? ConcatOfConcat(node, b) : Values();
  });
  return SplitAmongSlices(model) || merged;
}

}  // namespace p2o
