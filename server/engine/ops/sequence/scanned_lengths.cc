#include "engine/ops/sequence/scanned_lengths.h"

#include <algorithm>
#include <optional>
#include <unordered_map>
#include <unordered_set>

namespace p2o {
namespace {

// The values from outside that a loop uses, by the symbols in their shapes or among their elements.
class OuterLengths {
 public:
  explicit OuterLengths(const Node& loop) {
    for (Value* operand : loop.inputs()) Learn(operand);
    Search(*loop.bodies.front());
  }

  // A list of one, or null.
  Value* Fetch(Builder& b, Dim length) const {
    const auto found = length.is_symbol() ? holders_.find(length.value()) : holders_.end();
    if (found == holders_.end()) return nullptr;
    Value* holder = found->second;
    if (const auto axis = std::ranges::find(holder->shape(), length); axis != holder->shape().end())
      return b.Length(holder, axis - holder->shape().begin());
    const int64_t place = std::ranges::find(*holder->elements, length) - holder->elements->begin();
    return b.Gather(b.AsVector(b.Cast(holder, DType::kInt64)), b.Ints({place}));
  }

 private:
  void Search(const Graph& graph) {
    inner_.insert(graph.inputs.begin(), graph.inputs.end());
    for (const Node& node : graph.nodes()) {
      for (Value* operand : node.inputs()) Learn(operand);
      for (const auto& body : node.bodies) Search(*body);
      inner_.insert(node.outputs().begin(), node.outputs().end());
    }
    for (Value* output : graph.outputs()) Learn(output);
  }

  void Learn(Value* value) {
    if (!value || value->constant || !value->type.shape || value->type.is_sequence || inner_.contains(value))
      return;
    for (const Dim length : value->elements ? *value->elements : value->shape()) {
      if (length.is_symbol()) holders_.try_emplace(length.value(), value);
    }
  }

  std::unordered_set<const Value*> inner_;
  std::unordered_map<int64_t, Value*> holders_;
};

}  // namespace

void RestoreScannedLengths(Builder& b, Values& results) {
  if (results.empty()) return;
  const Node& loop = *results.front()->producer();
  std::optional<OuterLengths> outer;
  const size_t carried = loop.inputs().size() - 2;
  for (size_t i = carried; i < results.size(); ++i) {
    const Value* element = loop.bodies.front()->outputs()[1 + i];
    if (!element->type.shape || element->fixed_shape()) continue;
    if (!outer) outer.emplace(loop);
    for (Dim& length : std::span(*results[i]->type.shape).subspan(1))
      length = length.is_symbol() ? b.model().symbols().Fresh() : length;
    Values lengths = b.Length(results[i], 0);
    bool restores = false;
    for (int64_t axis = 0; axis < element->rank(); ++axis) {
      Value* length = outer->Fetch(b, element->dim(axis));
      restores |= length != nullptr;
      lengths.push_back(length ? length : b.Length(results[i], 1 + axis));
    }
    if (restores) results[i] = b.Reshape(results[i], b.Concat(lengths));
  }
}

}  // namespace p2o
