#include "engine/decompose/unbounded_integers.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "engine/decompose/magnitudes.h"
#include "engine/graph/rearrangement.h"
#include "engine/graph/traits.h"

namespace p2o {
namespace {

using ValueSet = std::unordered_set<const Value*>;
using Edges = std::unordered_multimap<const Value*, const Value*>;

bool IsArithmetic(const Node& node) {
  return node.op.starts_with("Reduce") || node.op.starts_with("Bitwise") ||
         IsAmong(node, {"Abs", "Add", "Clip", "CumSum", "Div", "MatMul", "Max", "Min", "Mod", "Mul", "Neg",
                        "Pow", "Sign", "Sub"});
}

// Whether the operand would be of no use if it were large.
bool IsPlaceOrLength(const Node& node, size_t slot) {
  if (IsAmong(node, {"ConstantOfShape", "Range"})) return true;
  if (Has(node, Trait::kCompares))
    return !node.input(1 - slot)->constant && !MayBeLarge(node.input(1 - slot));
  if (node.Is("Cast")) return node.output()->dtype() == DType::kInt32;
  if (node.Is("Loop")) return slot == 0;
  if (node.Is("Pad") || node.op.starts_with("Scatter")) return slot == 1;
  return slot > 0 && (OnlyReshapes(node) || node.op.starts_with("Gather") || node.op.starts_with("Reduce") ||
                      IsAmong(node, {"CumSum", "Expand", "Resize", "Slice", "Split", "Tile", "TopK"}));
}

// How whole numbers and flags pass from one value into another.
struct Flow {
  Edges forwards;
  Edges backwards;
  ValueSet places;

  void Join(const Value* from, const Value* to) {
    if (!from || IsFloat(from->dtype()) || IsFloat(to->dtype())) return;
    forwards.emplace(from, to);
    backwards.emplace(to, from);
  }

  void Add(const Node& node) {
    for (const auto& body : node.bodies) {
      const size_t first = node.Is("Loop") ? 1 : 0;
      for (size_t i = first; i < body->outputs().size(); ++i)
        Join(body->outputs()[i], node.output(i - first));
      for (size_t i = 2; i < body->inputs.size(); ++i) {
        Join(node.input(i), body->inputs[i]);
        Join(body->outputs()[i - 1], body->inputs[i]);
      }
    }
    for (size_t slot = 0; slot < node.inputs().size(); ++slot) {
      if (!node.input(slot) || IsFloat(node.input(slot)->dtype())) continue;
      if (IsPlaceOrLength(node, slot)) {
        places.insert(node.input(slot));
      } else if (node.bodies.empty() && !IsAmong(node, {"Shape", "Size"})) {
        for (const Value* result : node.outputs()) Join(node.input(slot), result);
      }
    }
  }
};

ValueSet Reached(ValueSet values, const Edges& edges, bool (*passes)(const Value*)) {
  std::vector<const Value*> waiting(values.begin(), values.end());
  while (!waiting.empty()) {
    const auto [first, last] = edges.equal_range(waiting.back());
    waiting.pop_back();
    for (auto edge = first; edge != last; ++edge) {
      if (passes(edge->second) && values.insert(edge->second).second) waiting.push_back(edge->second);
    }
  }
  return values;
}

bool IsInt64(const Value* x) { return x->dtype() == DType::kInt64; }

// A remainder and a place are small, whatever they come from.
bool KeepsMagnitude(const Value* x) {
  const Node* source = x->producer();
  if (!IsInt64(x) || !source) return IsInt64(x);
  return !IsAmong(*source, {"ArgMax", "ArgMin", "Mod", "NonZero"}) &&
         (x == source->output() || !IsAmong(*source, {"TopK", "Unique"}));
}

}  // namespace

std::vector<const Node*> UnboundedArithmetic(Graph& graph) {
  if (std::ranges::none_of(graph.inputs, IsInt64)) return {};
  Flow flow;
  ForEachNode(graph, [&](const Node& node) { flow.Add(node); });
  std::erase_if(flow.places, [](const Value* x) { return !KeepsMagnitude(x); });
  const ValueSet small = Reached(flow.places, flow.backwards, KeepsMagnitude);
  ValueSet unbounded;
  for (const Value* input : graph.inputs) {
    if (IsInt64(input) && input->fixed_size() != 1 && !small.contains(input)) unbounded.insert(input);
  }
  unbounded = Reached(std::move(unbounded), flow.forwards, KeepsMagnitude);
  const ValueSet shown = Reached({graph.outputs().begin(), graph.outputs().end()}, flow.backwards,
                                 [](const Value* /*x*/) { return true; });
  std::vector<const Node*> nodes;
  ForEachNode(graph, [&](const Node& node) {
    const auto operands =
        std::ranges::count_if(node.inputs(), [&](const Value* x) { return unbounded.contains(x); });
    if (operands < (Has(node, Trait::kCompares) ? 2 : 1) ||
        !(Has(node, Trait::kCompares) || IsArithmetic(node)))
      return;
    if (node.Is("Mod") || shown.contains(node.output())) nodes.push_back(&node);
  });
  return nodes;
}

}  // namespace p2o
