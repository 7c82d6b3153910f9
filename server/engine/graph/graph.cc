#include "engine/graph/graph.h"

#include <algorithm>
#include <utility>

#include "engine/base/error.h"

namespace p2o {
namespace {

// A large graph does not fit the processor's cache, and a sweep would wait for each node in turn. This
// fetches what `node` points to and the node after it, so that each is there by the next step.
void PrefetchAround(std::list<Node>::iterator node, std::list<Node>::iterator end) {
  __builtin_prefetch(static_cast<const void*>(node->inputs().data()));
  __builtin_prefetch(static_cast<const void*>(node->outputs().data()));
  if (++node == end) return;
  for (ptrdiff_t offset = 0; offset < ptrdiff_t{sizeof(Node)}; offset += 64)
    __builtin_prefetch(reinterpret_cast<const char*>(&*node) + offset);
}

}  // namespace

Node::Node(Graph* graph, std::string_view op_type) : op(op_type), graph_(graph) {}

Node::~Node() {
  for (size_t slot = 0; slot < inputs_.size(); ++slot) SetInput(slot, nullptr);
  for (Value* output : outputs_) output->producer_ = nullptr;
}

void Node::SetInput(size_t slot, Value* value) {
  if (slot >= inputs_.size()) {
    inputs_.resize(slot + 1);
    use_indices_.resize(slot + 1);
  }
  if (Value* old = std::exchange(inputs_[slot], value)) {
    const Use moved = old->uses_.back();
    old->uses_[use_indices_[slot]] = moved;
    moved.node->use_indices_[moved.slot] = use_indices_[slot];
    old->uses_.pop_back();
  }
  if (value) {
    use_indices_[slot] = value->uses_.size();
    value->uses_.push_back({this, slot});
  }
}

void Node::SetInputs(Values values) {
  for (size_t slot = 0; slot < inputs_.size(); ++slot) SetInput(slot, nullptr);
  while (!values.empty() && !values.back()) values.pop_back();
  inputs_.assign(values.size(), nullptr);
  use_indices_.resize(values.size());
  for (size_t slot = 0; slot < values.size(); ++slot) SetInput(slot, values[slot]);
}

void Node::AddOutput(Value* value) {
  value->producer_ = this;
  outputs_.push_back(value);
}

void Node::RemoveOutput(size_t slot) {
  outputs_.at(slot)->producer_ = nullptr;
  outputs_.erase(outputs_.begin() + static_cast<ptrdiff_t>(slot));
}

const Attribute* Node::FindAttribute(std::string_view name) const {
  const auto found = std::ranges::find(attributes, name, &Attribute::name);
  return found == attributes.end() ? nullptr : &*found;
}

int64_t Node::Int(std::string_view name, int64_t fallback) const {
  const auto* value = Find<int64_t>(name);
  return value ? *value : fallback;
}

float Node::Float(std::string_view name, float fallback) const {
  const auto* value = Find<float>(name);
  return value ? *value : fallback;
}

std::string Node::String(std::string_view name, std::string_view fallback) const {
  const auto* value = Find<std::string>(name);
  return value ? *value : std::string(fallback);
}

std::vector<int64_t> Node::Ints(std::string_view name) const {
  const auto* value = Find<std::vector<int64_t>>(name);
  return value ? *value : std::vector<int64_t>();
}

void Node::Set(Attribute attribute) {
  Unset(attribute.name);
  attributes.push_back(std::move(attribute));
}

void Node::Unset(std::string_view name) {
  std::erase_if(attributes, [&](const Attribute& attribute) { return attribute.name == name; });
}

Node& Graph::InsertBefore(Node& next, std::string_view op) {
  const auto position = nodes_.emplace(&next == &end_ ? nodes_.end() : next.position_, this, op);
  position->position_ = position;
  return *position;
}

void Graph::Erase(Node& node) {
  if (std::ranges::any_of(node.outputs(), [](const Value* output) { return !output->uses().empty(); })) {
    throw InternalError(Format("a {} node was erased while in use", node.op));
  }
  nodes_.erase(node.position_);
}

void ReplaceUses(Value* from, Value* to) {
  if (from == to || from->uses().empty()) return;
  if (to->name.empty() && to->producer()) to->name = from->name;
  if (!to->type.shape) to->type.shape = from->type.shape;
  if (!to->range && !to->constant) to->range = from->range;
  while (!from->uses().empty()) {
    const Use use = from->uses().back();
    use.node->SetInput(use.slot, to);
  }
}

void ReplaceNode(Node& node, const Values& replacements) {
  for (size_t i = 0; i < replacements.size(); ++i) ReplaceUses(node.output(i), replacements[i]);
  node.graph().Erase(node);
}

void ForEachNode(Graph& graph, const std::function<void(Node&)>& visit) {
  for (auto next = graph.nodes().begin(); next != graph.nodes().end();) {
    Node& node = *next++;
    if (next != graph.nodes().end()) PrefetchAround(next, graph.nodes().end());
    for (const auto& body : node.bodies) ForEachNode(*body, visit);
    visit(node);
  }
}

}  // namespace p2o
