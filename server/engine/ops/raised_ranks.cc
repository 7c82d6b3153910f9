#include "engine/ops/raised_ranks.h"

#include <algorithm>

#include "engine/graph/rearrangement.h"
#include "engine/ops/deciding_inputs.h"
#include "engine/ops/sequence/carrier.h"

namespace p2o {
namespace {

// True if the first condition is `0 < len(x)`, for a tensor such as a batch, which no selection has made.
bool RunsOverWholeTensor(const Value* condition, DecidingInputs& inputs) {
  constexpr int kMostSteps = 32;
  const Node* test = condition->producer();
  if (!test || !test->Is("Less") || test->input(0)->AsReal() != 0) return false;
  const Value* count = test->input(1);
  Dim length;
  for (int step = 0; step < kMostSteps && count->producer(); ++step) {
    const Node& node = *count->producer();
    if (count->elements && count->elements->size() == 1) length = count->elements->front();
    if (node.Is("Shape")) {
      const Node* range = node.input(0)->producer();
      if (!range || !range->Is("Range")) return !inputs.IsSelection(node.input(0), length);
      if (range->input(0)->AsReal() != 0) break;
      count = range->input(1);
    } else if (node.Is("Cast") || node.Is("Slice") || node.Is("Gather") || OnlyReshapes(node)) {
      count = node.input(0);
    } else {
      break;
    }
  }
  return false;
}

bool IsRaised(const Value* first, const Value* last) {
  if (!first || !last || !last->type.shape || !last->producer()) return false;
  return first->fixed_size() == 1 && last->fixed_size() != 1 && first->rank() < last->rank();
}

bool IsListed(const paddle::Operation& loop, std::string_view attribute, int64_t index) {
  const paddle::Attribute* list = loop.FindAttribute(attribute);
  const auto* places = list ? std::get_if<std::vector<int64_t>>(&list->value) : nullptr;
  return places && std::ranges::binary_search(*places, index);
}

// When the variable keeps its first value. Empty if that need not be told.
std::string WhenUntouched(const paddle::Operation& loop, int64_t index, const RankTrial& trial,
                          const paddle::Program& program, DecidingInputs& inputs) {
  const Value* condition = trial.ValueOf(loop.FindInput("cond")->variables.front());
  const Value* first = trial.ValueOf(loop.FindInput("init")->variables[index]);
  const bool is_placeholder = IsListed(loop, "placeholders", index) || IsUnassigned(first);
  if (is_placeholder && program.variables[loop.blocks.front().arguments[index]].is_used) {
    const Value* last = trial.ValueOf(loop.outputs.front().variables[index]);
    return Format("no pass of the loop assigns a variable, which depends on {}", inputs.OfElements(last));
  }
  if (condition->constant) return {};
  // A placeholder is no result of the program, and only an empty input would leave this one.
  if (is_placeholder && RunsOverWholeTensor(condition, inputs)) return {};
  return Format("the loop makes no pass, which depends on {}", inputs.OfElements(condition));
}

}  // namespace

void WarnOfRaisedRanks(Model& model, RankTrial& trial, const paddle::Program& program) {
  DecidingInputs inputs(model);
  for (const RankTrial::Place& place : trial.Find("while")) {
    const paddle::Operation& loop = place.operation();
    const std::vector<paddle::VariableId>& results = loop.outputs.front().variables;
    for (int64_t i = 0; i < std::ssize(results); ++i) {
      const Value* first = trial.ValueOf(loop.FindInput("init")->variables[i]);
      const Value* last = trial.ValueOf(results[i]);
      if (!program.variables[results[i]].is_used || !IsRaised(first, last)) continue;
      const std::string when = WhenUntouched(loop, i, trial, program, inputs);
      if (when.empty() || !trial.CanDiffer(place, results[i], first->shape(), RankTrial::Graph::kAddsAxes))
        continue;
      model.Warn(last->producer()->origin, Reason::kLoopRankRaised,
                 Format("if {}, Paddle leaves one number where this model has a tensor of rank {}", when,
                        last->rank()),
                 "Every input for which a pass assigns it gives Paddle's result.");
    }
  }
}

}  // namespace p2o
