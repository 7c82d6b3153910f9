#include "engine/ops/rank_trial.h"

#include <algorithm>
#include <ranges>

namespace p2o {
namespace {

void Collect(const paddle::Block& block, std::string_view type, std::vector<RankTrial::Place>& places) {
  for (size_t i = 0; i < block.operations.size(); ++i) {
    if (block.operations[i].type == type) places.push_back({&block, i});
    for (const paddle::Block& inner : block.operations[i].blocks) Collect(inner, type, places);
  }
}

bool MayHaveOneShape(const Value* a, const Value* b) {
  const auto may_be_equal = [](Dim x, Dim y) { return !x.is_number() || !y.is_number() || x == y; };
  return a->type.shape && b->type.shape && std::ranges::equal(a->shape(), b->shape(), may_be_equal);
}

}  // namespace

std::vector<RankTrial::Place> RankTrial::Find(std::string_view type) const {
  std::vector<Place> places;
  Collect(program_.main, type, places);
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
  return Follow(*place.block, place.index + 1) == Outcome::kDiffers;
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
