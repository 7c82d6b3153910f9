#include <array>
#include <map>
#include <unordered_map>
#include <utility>

#include "engine/base/cancellation.h"
#include "engine/passes/rewriting.h"

// Paddle takes a shape apart and puts it together again one int32 at a time. Where the elements of the result
// are known, at least as symbols, this fetches them by the shortest way.

namespace p2o {
namespace {

// The type, the rank and the elements.
using Content = std::vector<int64_t>;

std::optional<Content> ContentOf(const Value* value) {
  if (!value->elements || value->elements->empty() || value->rank() > 1) return std::nullopt;
  Content content = {std::to_underlying(value->dtype()), value->rank()};
  for (const Dim element : *value->elements) {
    if (element.is_unknown()) return std::nullopt;
    content.append_range(std::array<int64_t, 2>{element.is_symbol(), element.value()});
  }
  return content;
}

// Consecutive elements of a result: constants, or else elements of one Shape node.
struct Run {
  Value* shape = nullptr;
  std::vector<int64_t> numbers;  // The constants, or the indices.
};

class ShapeFolder {
 public:
  explicit ShapeFolder(Model& model) : model_(model) {}

  // What a graph learns holds in its later bodies, and ends with it.
  bool Fold(Graph& graph) {
    bool changed = false;
    std::vector<Content> contents;
    std::vector<int64_t> symbols;
    for (auto next = graph.nodes().begin(); next != graph.nodes().end();) {
      ThrowIfCancelled(model_.stop());
      Node& node = *next++;
      for (const auto& body : node.bodies) changed |= Fold(*body);
      const auto content = node.outputs().size() == 1 ? ContentOf(node.output()) : std::nullopt;
      if (!content) continue;
      const auto [known, is_new] = values_.try_emplace(*content, node.output());
      if (is_new) {
        contents.push_back(*content);
        if (node.Is("Shape")) Learn(node.output(), symbols);
        if (Value* shorter = Refetched(node)) known->second = shorter;
      }
      if (known->second == node.output()) continue;
      ReplaceNode(node, known->second);
      changed = true;
    }
    for (const Content& content : contents) values_.erase(content);
    for (const int64_t symbol : symbols) shapes_.erase(symbol);
    return changed;
  }

 private:
  void Learn(Value* shape, std::vector<int64_t>& learnt) {
    for (const Dim element : *shape->elements) {
      if (element.is_symbol() && shapes_.try_emplace(element.value(), shape).second)
        learnt.push_back(element.value());
    }
  }

  static std::optional<int64_t> IndexIn(const Value* shape, Dim element) {
    const auto found = std::ranges::find(*shape->elements, element);
    return found == shape->elements->end() ? std::nullopt : std::optional(found - shape->elements->begin());
  }

  std::optional<std::vector<Run>> RunsOf(const std::vector<Dim>& elements) const {
    std::vector<Run> runs;
    for (const Dim element : elements) {
      Value* last = runs.empty() ? nullptr : runs.back().shape;
      if (const auto index = last ? IndexIn(last, element) : std::nullopt) {
        runs.back().numbers.push_back(*index);
      } else if (element.is_number()) {
        if (runs.empty() || last) runs.emplace_back();
        runs.back().numbers.push_back(element.value());
      } else if (const auto found = shapes_.find(element.value()); found != shapes_.end()) {
        runs.push_back({found->second, {*IndexIn(found->second, element)}});
      } else {
        return std::nullopt;
      }
    }
    return runs;
  }

  // One node that picks from a Shape node is as short as can be, unless earlier ones make that needless.
  bool IsDirect(const Value* value) const {
    const Node* node = value->producer();
    if (!node || node->Is("Shape")) return true;
    const Value* shape = node->Is("Gather") || node->Is("Slice") ? node->input(0) : nullptr;
    if (!ProducerOf(shape, "Shape") || !shape->elements) return false;
    return std::ranges::any_of(*shape->elements, [&](Dim element) {
      const auto first = element.is_symbol() ? shapes_.find(element.value()) : shapes_.end();
      return first != shapes_.end() && first->second == shape;
    });
  }

  Value* Refetched(Node& node) {
    const Value* result = node.output();
    if (result->dtype() != DType::kInt64 || IsDirect(result)) return nullptr;
    const std::optional<std::vector<Run>> runs = RunsOf(*result->elements);
    if (!runs) return nullptr;
    if (node.Is("Concat") && node.inputs().size() <= runs->size() &&
        std::ranges::all_of(node.inputs(), [&](const Value* part) { return IsDirect(part); }))
      return nullptr;
    Builder b(model_, node);
    Values parts;
    for (const Run& run : *runs) {
      Value* numbers = result->rank() == 0 ? b.Int(run.numbers.front()) : b.Ints(run.numbers);
      parts.push_back(run.shape ? b.Gather(run.shape, numbers) : numbers);
    }
    return parts.size() == 1 ? parts.front() : b.Concat(parts);
  }

  Model& model_;
  std::map<Content, Value*> values_;
  std::unordered_map<int64_t, Value*> shapes_;  // By symbol, the first Shape node that holds it.
};

}  // namespace

bool FoldShapes(Model& model) { return ShapeFolder(model).Fold(model.graph()); }

}  // namespace p2o
