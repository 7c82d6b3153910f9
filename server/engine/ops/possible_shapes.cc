#include "engine/ops/possible_shapes.h"

#include <algorithm>
#include <ranges>

#include "engine/graph/traits.h"
#include "engine/ops/sequence/elements.h"

namespace p2o {
namespace {

// A dead node, with an attribute for each shape.
constexpr std::string_view kNote = "HasShapes";

const Node* NoteOf(const Value* x) {
  const auto use = std::ranges::find(x->uses(), kNote, [](const Use& each) { return each.node->op; });
  return use != x->uses().end() && use->node->domain == kLoweringDomain ? use->node : nullptr;
}

}  // namespace

PossibleShapes ShapesOf(const Value* x) {
  constexpr int kMostSteps = 8;
  if (x->type.is_sequence) return {};
  if (x->type.shape) {
    std::vector<int64_t> lengths;
    for (const Dim length : x->shape()) lengths.push_back(length.is_number() ? length.value() : -1);
    return {{x->rank(), lengths}};
  }
  for (int step = 0; x && step < kMostSteps; ++step, x = ShapeDonor(x)) {
    const Node* note = NoteOf(x);
    if (!note) continue;
    PossibleShapes shapes;
    for (const Attribute& attribute : note->attributes) {
      const auto& lengths = std::get<std::vector<int64_t>>(attribute.value);
      shapes.emplace(std::ssize(lengths), lengths);
    }
    return shapes;
  }
  return {};
}

PossibleShapes Either(PossibleShapes a, const PossibleShapes& b) {
  constexpr size_t kMostRanks = 4;  // A loop may add an axis in every pass.
  if (a.empty() || b.empty()) return {};
  for (const auto& [rank, lengths] : b) {
    for (auto [kept, other] : std::views::zip(a.emplace(rank, lengths).first->second, lengths))
      kept = kept == other ? kept : -1;
  }
  return a.size() <= kMostRanks ? a : PossibleShapes();
}

void NoteShapes(Builder& b, Value* x, const PossibleShapes& shapes) {
  if (x->type.shape || shapes.empty() || NoteOf(x)) return;
  Attributes attributes;
  for (const auto& [rank, lengths] : shapes) attributes.emplace_back(std::to_string(rank), lengths);
  b.EmitForeign(kLoweringDomain, kNote, {x}, std::move(attributes), {x->type});
}

void NoteShapesOfBranches(Builder& b, const Values& results) {
  for (Value* result : results) {
    const Node* node = result && !result->type.shape ? result->producer() : nullptr;
    if (!node || !node->Is("If") || result->type.is_sequence) continue;
    const auto slot = std::ranges::find(node->outputs(), result) - node->outputs().begin();
    const auto in_branch = [&](size_t branch) { return ShapesOf(node->bodies[branch]->outputs()[slot]); };
    NoteShapes(b, result, Either(in_branch(0), in_branch(1)));
  }
}

const Value* ShapeDonor(const Value* x) {
  const Node* node = x->producer();
  if (!node || !Has(*node, Trait::kElementwise)) return nullptr;
  const auto is_tensor = [](const Value* y) { return y && (!y->type.shape || y->rank() > 0); };
  if (std::ranges::count_if(node->inputs(), is_tensor) != 1) return nullptr;
  return *std::ranges::find_if(node->inputs(), is_tensor);
}

Value* AssumeShape(Builder& b, Value* x, const std::vector<int64_t>& lengths) {
  Value* shape =
      lengths.empty() ? b.Ints({}) : b.Emit("Reshape", {b.ShapeOf(x), b.Ints({std::ssize(lengths)})});
  Value* result = b.Emit("Reshape", {x, shape});
  result->type.shape = b.model().symbols().FromDeclared(lengths);
  return result;
}

Value* HasRank(Builder& b, Value* x, int64_t rank) { return b.Equal(b.Length(b.ShapeOf(x), 0), rank); }

}  // namespace p2o
