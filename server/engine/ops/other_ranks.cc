#include "engine/ops/other_ranks.h"

#include <algorithm>
#include <optional>

#include "engine/ops/deciding_inputs.h"

namespace p2o {
namespace {

// The shapes that one squeeze can give. A choice has a bit for each dynamic axis, set if Paddle drops it.
class Choices {
 public:
  explicit Choices(const Node& squeeze) : x_(squeeze.input(0)), declared_rank_(squeeze.output()->rank()) {
    const std::vector<int64_t> asked =
        squeeze.input(1) ? squeeze.input(1)->AsInts().value() : Indices(0, x_->rank());
    for (const int64_t axis : asked) {
      if (x_->dim(axis) == 1) always_dropped_.push_back(axis);
      if (!x_->dim(axis).is_number()) dynamic_.push_back(axis);
    }
    is_one_assumed_ = x_->rank() - std::ssize(always_dropped_) > declared_rank_;
  }

  size_t dynamic_axes() const { return dynamic_.size(); }

  // Unset if it has the declared rank.
  std::optional<Shape> OtherShape(unsigned choice) const {
    std::vector<int64_t> dropped = always_dropped_;
    for (size_t i = 0; i < dynamic_.size(); ++i) {
      if (((choice >> i) & 1U) != 0) dropped.push_back(dynamic_[i]);
    }
    Shape shape;
    for (int64_t axis = 0; axis < x_->rank(); ++axis) {
      if (!std::ranges::contains(dropped, axis)) shape.push_back(x_->dim(axis));
    }
    return std::ssize(shape) == declared_rank_ ? std::nullopt : std::optional(shape);
  }

  // The lengths that would depart from what the declared rank assumes.
  std::string Words(DecidingInputs& inputs) const {
    std::vector<std::string> lengths;
    for (const int64_t axis : dynamic_) {
      std::string name = inputs.NameLength(x_, axis);
      if (!std::ranges::contains(lengths, name)) lengths.push_back(std::move(name));
    }
    std::string words;
    for (const std::string& length : lengths) words += (words.empty() ? "" : " or ") + length;
    if (words.empty()) return "the model is run";  // The declared rank is that of other lengths.
    return words + (is_one_assumed_ ? " is not 1" : " is 1");
  }

 private:
  const Value* x_;
  int64_t declared_rank_;
  std::vector<int64_t> always_dropped_;
  std::vector<int64_t> dynamic_;
  bool is_one_assumed_ = false;
};

bool CanDiffer(const Choices& choices, const RankTrial::Place& place, RankTrial& trial) {
  constexpr size_t kMostAxes = 4;
  if (choices.dynamic_axes() > kMostAxes) return true;
  const paddle::VariableId id = place.operation().outputs.front().variables.front();
  for (unsigned choice = 0; choice < (1U << choices.dynamic_axes()); ++choice) {
    const std::optional<Shape> shape = choices.OtherShape(choice);
    if (shape && trial.CanDiffer(place, id, *shape, RankTrial::Graph::kFails)) return true;
  }
  return false;
}

}  // namespace

std::unordered_map<const Origin*, std::string> FindOtherRanks(Model& model, std::span<Node* const> squeezes,
                                                              RankTrial& trial) {
  std::unordered_map<const Value*, RankTrial::Place> places;
  for (const RankTrial::Place& place : trial.Find("squeeze")) {
    const std::optional<paddle::VariableId> id = FlatResults(place.operation()).front();
    if (id) places.emplace(trial.ValueOf(*id), place);
  }
  DecidingInputs inputs(model);
  std::unordered_map<const Origin*, std::string> found;
  for (const Node* squeeze : squeezes) {
    if (!squeeze->input(0)->type.shape) {
      found.emplace(squeeze->origin, Format("a rank changes with {}", inputs.OfRank(squeeze->input(0))));
      continue;
    }
    const Choices choices(*squeeze);
    const auto place = places.find(squeeze->output());
    if (place == places.end() || CanDiffer(choices, place->second, trial))
      found.emplace(squeeze->origin, choices.Words(inputs));
  }
  return found;
}

}  // namespace p2o
