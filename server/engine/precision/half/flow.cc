#include "engine/precision/half/flow.h"

#include <algorithm>
#include <utility>

#include "engine/graph/schema.h"
#include "engine/graph/traits.h"

namespace p2o {
namespace {

// Larger constants decide a model's size, whatever reads them. Tables of anchors are smaller.
constexpr int64_t kMostTableElements = 1 << 18;

bool IsFloat32(const Value* value) {
  return value && value->dtype() == DType::kFloat32 && !value->type.is_sequence;
}

// A constant, or one that the optimiser has left behind a few rearrangements.
bool IsWeight(const Value* value) {
  constexpr int kMostHops = 8;
  for (int hops = 0; value && hops < kMostHops; ++hops) {
    if (value->constant) return true;
    if (!value->producer() || !Has(*value->producer(), Trait::kNeverRounds)) return false;
    value = value->producer()->input(0);
  }
  return false;
}

// The operands from this one on hold positions, and keep their type whatever the data has.
size_t FirstPositionSlot(const Node& node) {
  return node.Is("Resize") || node.Is("Upsample") ? 1 : node.inputs().size();
}

bool HasHalfForm(const Node& node, int opset) {
  const auto is_sequence = [](const Value* value) { return value && value->type.is_sequence; };
  if (!node.domain.empty() || !node.bodies.empty() || Has(node, Trait::kStaysFloat32) ||
      node.String("reduction", "none") != "none" || std::ranges::any_of(node.inputs(), is_sequence) ||
      std::ranges::any_of(node.outputs(), is_sequence)) {
    return false;
  }
  return std::ranges::all_of(TypeGroups(node, opset), [&](const TypeGroup& group) {
    if (std::ranges::contains(group.allowed, DType::kFloat16)) return true;
    if (group.inputs.empty()) return !IsFloat32(node.output(group.outputs.front()));
    return group.inputs.front() >= FirstPositionSlot(node) || !IsFloat32(node.input(group.inputs.front()));
  });
}

Role RoleOf(const Node& node, int opset) {
  if (!HasHalfForm(node, opset)) return Role::kFixed;
  const auto is_huge = [](const Value* input) {
    return IsFloat32(input) && input->constant && input->constant->size() > kMostTableElements;
  };
  if (Has(node, Trait::kConvolves | Trait::kRecurrent) || std::ranges::any_of(node.inputs(), is_huge))
    return Role::kLayer;
  if (Has(node, Trait::kMultipliesMatrices))
    return std::ranges::any_of(node.inputs(), IsWeight) ? Role::kLayer : Role::kProduct;
  const bool is_embedding = node.Is("Gather") && node.input(0)->constant;
  return Has(node, Trait::kNeverRounds) && !is_embedding ? Role::kMoving : Role::kArithmetic;
}

std::vector<Use> Slots(Node& node, size_t first, size_t end) {
  std::vector<Use> slots;
  for (size_t slot = first; slot < end; ++slot) slots.push_back({&node, slot});
  return slots;
}

}  // namespace

Flow::Flow(Graph& graph, int opset) : opset_(opset) {
  Add(graph.end(), Role::kInterface, {}, graph.inputs);
  AddGraph(graph);
  Add(graph.end(), Role::kInterface, Slots(graph.end(), 0, graph.outputs().size()), {});
  sources_.reserve(steps_.size());
  readers_.reserve(2 * steps_.size());
  for (Step& step : steps_) {
    for (const Value* result : step.results) sources_[result] = &step;
    for (const Use& read : step.reads) readers_[ValueAt(read)].push_back(&step);
  }
}

Step* Flow::SourceOf(const Value* value) {
  const auto found = sources_.find(value);
  return found == sources_.end() ? nullptr : found->second;
}

std::span<Step* const> Flow::ReadersOf(const Value* value) const {
  const auto found = readers_.find(value);
  return found == readers_.end() ? std::span<Step* const>() : found->second;
}

void Flow::AddGraph(Graph& graph) {
  for (Node& node : graph.nodes()) {
    if (node.Is("If")) {
      AddIf(node);
    } else if (node.Is("Loop")) {
      AddLoop(node);
    } else if (!Has(node, Trait::kReadsOnlyShape)) {  // These take whichever type they get.
      AddPlain(node);
    }
  }
}

void Flow::AddIf(Node& node) {
  for (const auto& body : node.bodies) AddGraph(*body);
  for (size_t i = 0; i < node.outputs().size(); ++i)
    Add(node, Role::kMoving, {{&node.bodies.at(0)->end(), i}, {&node.bodies.at(1)->end(), i}},
        node.output(i));
}

// The node's and the body's inputs start with a count and a condition, and the body's outputs with a
// condition.
void Flow::AddLoop(Node& node) {
  Graph& body = *node.bodies.at(0);
  size_t i = 0;
  for (; i + 2 < body.inputs.size(); ++i)
    Add(node, Role::kMoving, {{&node, i + 2}, {&body.end(), i + 1}}, {body.inputs[i + 2], node.output(i)});
  in_loops_.insert(body.inputs.begin(), body.inputs.end());
  ++open_loops_;
  AddGraph(body);
  --open_loops_;
  for (; i < node.outputs().size(); ++i) Add(node, Role::kMoving, {{&body.end(), i + 1}}, node.output(i));
}

void Flow::AddPlain(Node& node) {
  if (std::ranges::none_of(node.inputs(), IsFloat32) && std::ranges::none_of(node.outputs(), IsFloat32))
    return;
  const size_t positions = FirstPositionSlot(node);
  Add(node, Role::kFixed, Slots(node, positions, node.inputs().size()), {});
  Add(node, RoleOf(node, opset_), Slots(node, 0, positions), node.outputs());
}

void Flow::Add(Node& node, Role role, std::vector<Use> reads, Values results) {
  std::erase_if(reads, [](const Use& read) { return !IsFloat32(ValueAt(read)); });
  std::erase_if(results, [](const Value* result) { return !IsFloat32(result); });
  if (reads.empty() && results.empty()) return;
  if (open_loops_ > 0) in_loops_.insert(results.begin(), results.end());
  steps_.push_back({&node, role, std::move(reads), std::move(results), role == Role::kFixed});
}

}  // namespace p2o
