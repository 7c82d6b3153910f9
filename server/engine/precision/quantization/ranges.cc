#include "engine/precision/quantization/ranges.h"

#include <algorithm>

#include "engine/graph/rearrangement.h"
#include "engine/graph/traits.h"
#include "engine/ops/quantization/composites.h"
#include "engine/precision/quantization/pairs.h"

namespace p2o {
namespace {

bool IsRealCast(const Node& node) {
  return node.Is("Cast") && IsFloat(node.input(0)->dtype()) && IsFloat(node.output()->dtype());
}

void SpreadBackwards(const Node& node) {
  if (node.outputs().empty() || !node.output()->range) return;
  const float range = *node.output()->range;
  if (node.Is("Concat")) {
    for (Value* part : node.inputs()) NoteRange(part, range);
    return;
  }
  const bool keeps_all = OnlyReshapes(node) || node.Is("Transpose") || IsRealCast(node);
  // These drop whatever the range would cut off, so it will do if nothing else reads the input.
  const bool drops_rest = (RectifierBound(&node) || node.Is("MaxPool")) && SoleUser(node.input(0));
  if (keeps_all || drops_rest) NoteRange(node.input(0), range);
}

std::optional<float> ImpliedRange(const Node& node) {
  if (Has(node, Trait::kWithinOne)) return 1;
  if (node.Is("Concat")) {
    float widest = 0;
    for (const Value* part : node.inputs()) {
      if (!part->range) return std::nullopt;
      widest = std::max(widest, *part->range);
    }
    return widest;
  }
  const std::optional<float> range = node.input(0) ? node.input(0)->range : std::nullopt;
  if (const std::optional<float> bound = RectifierBound(&node))
    return std::min(*bound, range.value_or(*bound));
  const bool never_grows =
      OnlySelects(node) || IsRealCast(node) || Has(node, Trait::kAverages | Trait::kNeverGrows);
  return never_grows ? range : std::nullopt;
}

}  // namespace

void AdoptQuantizerRanges(Graph& graph) {
  ValueSet adopted;
  ForEachNode(graph, [&](const Node& node) {
    if (CompositeOf(&node) != Composite::kFakeQuantize || !node.input(1)->constant) return;
    const std::vector<double> ranges = node.input(1)->constant->Reals();
    if (ranges.empty()) return;
    Value* x = node.input(0);
    const double range = std::ranges::max(ranges);
    if (adopted.insert(x).second || x->range < range) x->range.reset();
    NoteRange(x, range);
    node.output()->range.reset();
    NoteRange(node.output(), range);
  });
}

void SpreadRanges(Graph& graph) {
  if (RangedValues(graph).empty()) return;
  // Backwards first, as the range of what is read later is the tighter one.
  for (const Node* node : NodesBackwards(graph)) SpreadBackwards(*node);
  ForEachNode(graph, [](const Node& node) {
    if (const std::optional<float> range = ImpliedRange(node)) {
      for (Value* output : node.outputs()) NoteRange(output, *range);
    }
  });
}

std::vector<const Value*> RangedValues(Graph& graph) {
  std::vector<const Value*> values(graph.inputs.begin(), graph.inputs.end());
  ForEachNode(graph, [&](const Node& node) {
    for (const auto& body : node.bodies) values.append_range(body->inputs);
    values.append_range(node.outputs());
  });
  std::erase_if(values, [](const Value* value) { return !value->range || !IsFloat(value->dtype()); });
  return values;
}

void WarnOfMissingRanges(Model& model, std::string_view consequence) {
  ForEachNode(model.graph(), [&](const Node& node) {
    if (!node.Is("Conv") || (node.input(0)->range && node.output()->range)) return;
    model.Warn(node.origin, Reason::kRangeMissing,
               Format("the model records no range for a convolution's input or result, so {}", consequence),
               "Quantize the model again with the ranges of all outputs recorded.");
  });
}

}  // namespace p2o
