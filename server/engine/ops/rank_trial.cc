#include "engine/ops/rank_trial.h"

#include <algorithm>
#include <ranges>

namespace p2o {
namespace {

void Collect(const paddle::Block& block, const std::shared_ptr<const RankTrial::Place>& owner,
             std::string_view type, std::vector<RankTrial::Place>& places) {
  for (size_t i = 0; i < block.operations.size(); ++i) {
    if (block.operations[i].type == type) places.push_back({&block, i, owner});
    for (const paddle::Block& inner : block.operations[i].blocks)
      Collect(inner, std::make_shared<const RankTrial::Place>(&block, i, owner), type, places);
  }
}

bool MayHaveOneShape(const Value* a, const Value* b) {
  const auto may_be_equal = [](Dim x, Dim y) { return !x.is_number() || !y.is_number() || x == y; };
  return a->type.shape && b->type.shape && std::ranges::equal(a->shape(), b->shape(), may_be_equal);
}

}  // namespace

std::vector<RankTrial::Place> RankTrial::Find(std::string_view type) const {
  std::vector<Place> places;
  Collect(program_.main, nullptr, type, places);
  return places;
}

Value* RankTrial::ValueOf(paddle::VariableId id) const { return lowered_.Find({&id, 1}).front(); }

bool RankTrial::CanDiffer(const Place& place, paddle::VariableId id, const Shape& shape, Graph graph) {
  if (!model_) {
    Model& real = lowered_.builder().model();
    model_ = std::make_unique<Model>(Limits(), real.stop());
    model_->symbols() = real.symbols();
    scope_ = std::make_unique<Scope>(program_, lowered_.options(), *model_);
  }
  graph_ = graph;
  changed_ = {{id, model_->NewValue({ValueOf(id)->dtype(), shape})}};
  return Follow(*place.block, place.index + 1) == Outcome::kDiffers && !FailsOutside(place);
}

// Goes on after the branches and loops around a place, as for boxes that each image adds to a list.
bool RankTrial::FailsOutside(const Place& place) {
  for (const Place* inner = &place; inner->owner; inner = inner->owner.get()) {
    const paddle::Operation& owner = inner->owner->operation();
    const std::vector<paddle::VariableId>& results = owner.outputs.front().variables;
    for (const auto [from, to] :
         std::views::zip(std::span(inner->block->results).last(results.size()), results)) {
      const auto changed = changed_.find(from);
      if (changed == changed_.end()) continue;
      // A later pass may replace a tensor, but an array keeps its elements.
      Value* const kept = owner.type == "if" || lowered_.variable(to).is_array ? changed->second : nullptr;
      changed_[to] = kept;
    }
    if (Follow(*inner->owner->block, inner->owner->index + 1) == Outcome::kPaddleFails) return true;
  }
  return false;
}

RankTrial::Outcome RankTrial::Follow(const paddle::Block& block, size_t first) {
  bool differs = false;
  for (const paddle::Operation& operation : std::span(block.operations).subspan(first)) {
    if (--steps_left_ < 0) return Outcome::kDiffers;
    const Outcome outcome = operation.blocks.empty() ? Try(operation) : FollowControlFlow(operation);
    if (outcome == Outcome::kPaddleFails) return outcome;
    differs = differs || outcome == Outcome::kDiffers;
  }
  const auto is_changed = [&](paddle::VariableId id) { return changed_.contains(id); };
  return differs || std::ranges::any_of(block.results, is_changed) ? Outcome::kDiffers : Outcome::kSame;
}

// A body that fails gives no result, and one that does not run reads nothing.
RankTrial::Outcome RankTrial::FollowControlFlow(const paddle::Operation& operation) {
  std::vector<Outcome> outcomes;
  outcomes.reserve(operation.blocks.size());
  for (const paddle::Block& block : operation.blocks) outcomes.push_back(Follow(block, 0));
  if (std::ranges::count(outcomes, Outcome::kPaddleFails) == 2) return Outcome::kPaddleFails;
  const bool differs = std::ranges::contains(outcomes, Outcome::kDiffers) || ReadsChanged(operation);
  return differs ? Lose(operation) : Outcome::kSame;
}

RankTrial::Outcome RankTrial::Try(const paddle::Operation& operation) {
  if (!ReadsChanged(operation) || lowered_.ranks().MeasuresTruly(operation)) return Outcome::kSame;
  const auto has_array = [&](const paddle::Port& port) {
    return std::ranges::any_of(port.variables, [&](auto id) { return lowered_.variable(id).is_array; });
  };
  if (std::ranges::any_of(operation.inputs, has_array)) return TryOnArray(operation);
  Values values;
  try {
    if (--lowerings_left_ < 0 || !BindOperands(operation)) return Lose(operation);
    values = scope_->RunLowering(operation);
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::kCancelled) throw;
    return error.reason() == Reason::kMalformedGraph ? Outcome::kPaddleFails : Lose(operation);
  }
  const auto results = FlatResults(operation);
  bool only_copies = true;
  for (const auto [id, value] : std::views::zip(results, values)) {
    const Value* real = id && lowered_.variable(*id).is_used ? ValueOf(*id) : nullptr;
    if (!real || !value) continue;
    only_copies = only_copies && std::ranges::any_of(operation.inputs, [&](const paddle::Port& port) {
                    return port.variables.size() == 1 && ValueOf(port.variables.front()) == real;
                  });
    if (!MayHaveOneShape(real, value)) changed_[*id] = value->type.shape ? value : nullptr;
  }
  return graph_ == Graph::kFails && !only_copies ? Outcome::kDiffers : Outcome::kSame;
}

RankTrial::Outcome RankTrial::TryOnArray(const paddle::Operation& operation) {
  if (operation.type == "array_length") return Outcome::kSame;
  const auto changed = [&](std::string_view name) -> Value* {
    const paddle::Port* port = operation.FindInput(name);
    const auto found = port ? changed_.find(port->variables.front()) : changed_.end();
    return found == changed_.end() ? nullptr : found->second;
  };
  Value* element = changed("x") ? changed("x") : changed("array");
  const std::optional<paddle::VariableId> result = FlatResults(operation).front();
  Lose(operation);
  if (!element || !result) return Outcome::kDiffers;
  if (operation.type == "array_write" || operation.type.starts_with("assign")) changed_[*result] = element;
  if (operation.type == "array_to_tensor") {
    const paddle::Attribute* stacks = operation.FindAttribute("use_stack");
    const bool adds_axis = stacks && stacks->value == paddle::AttributeValue(int64_t{1});
    const std::vector<int64_t> lengths(element->rank() + (adds_axis ? 1 : 0), -1);
    changed_[*result] = model_->NewValue({element->dtype(), model_->symbols().FromDeclared(lengths)});
  }
  return Outcome::kDiffers;
}

// For an operation whose effect cannot be told.
RankTrial::Outcome RankTrial::Lose(const paddle::Operation& operation) {
  for (const paddle::Port& port : operation.outputs) {
    for (const paddle::VariableId id : port.variables) changed_[id] = nullptr;
  }
  return Outcome::kDiffers;
}

bool RankTrial::ReadsChanged(const paddle::Operation& operation) const {
  return std::ranges::any_of(operation.inputs, [&](const paddle::Port& port) {
    return std::ranges::any_of(port.variables, [&](paddle::VariableId id) { return changed_.contains(id); });
  });
}

// False if one is unknown, or is an array.
bool RankTrial::BindOperands(const paddle::Operation& operation) {
  const auto stand_in = [&](paddle::VariableId id) -> Value* {
    if (const auto changed = changed_.find(id); changed != changed_.end()) return changed->second;
    const Value* real = ValueOf(id);
    if (!real || real->type.is_sequence) return nullptr;
    if (real->constant) return model_->Constant(*real->constant);
    Value* copy = model_->NewValue(real->type);
    copy->elements = real->elements;
    return copy;
  };
  for (const paddle::Port& port : operation.inputs) {
    for (const paddle::VariableId id : port.variables) {
      Value* value = stand_in(id);
      if (!value) return false;
      scope_->Bind(id, value);
    }
  }
  return true;
}

}  // namespace p2o
