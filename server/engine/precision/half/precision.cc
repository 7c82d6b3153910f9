#include "engine/precision/half/precision.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "engine/base/error.h"
#include "engine/base/mention.h"
#include "engine/precision/half/fewest_splits.h"
#include "engine/precision/half/float16.h"
#include "engine/precision/half/float32_needs.h"
#include "engine/precision/half/named_nodes.h"

namespace p2o {
namespace {

using Steps = std::unordered_set<const Step*>;

// A constant of this size is worth a Cast to halve.
constexpr int64_t kMostIdleElements = 1 << 12;

bool IsLight(const Step& step) { return step.role == Role::kMoving || step.role == Role::kArithmetic; }

// The light steps that a kept one reaches through others, forwards or backwards.
Steps NearKept(Flow& flow, bool forwards) {
  Steps near;
  std::vector<const Step*> pending;
  const auto reach = [&](const Step* step) {
    if (step && !step->is_kept && IsLight(*step) && near.insert(step).second) pending.push_back(step);
  };
  for (const Step& step : flow.steps()) {
    if (step.is_kept) pending.push_back(&step);
  }
  while (!pending.empty()) {
    const Step& step = *pending.back();
    pending.pop_back();
    if (forwards) {
      for (const Value* result : step.results) std::ranges::for_each(flow.ReadersOf(result), reach);
    } else {
      for (const Use& read : step.reads) reach(flow.SourceOf(ValueAt(read)));
    }
  }
  return near;
}

bool ReadsLargeConstant(const Step& step) {
  return std::ranges::any_of(step.reads, [](const Use& read) {
    return ValueAt(read)->constant && ValueAt(read)->constant->size() > kMostIdleElements;
  });
}

// A tensor needs one Cast if its source and its readers do not all have one type. Steps that only move
// numbers, and arithmetic between kept steps, take whichever type needs the fewest. On a tie they stay
// float32.
void MinimiseCasts(Flow& flow, bool half_interface, const std::stop_token& stop) {
  constexpr int kHalf = 0;
  constexpr int kFloat32 = 1;
  const Steps after = NearKept(flow, true);
  const Steps before = NearKept(flow, false);
  std::vector<Step>& steps = flow.steps();
  std::vector<int> members;
  int count = 2;
  for (const Step& step : steps) {
    const bool is_free = step.role == Role::kMoving || (after.contains(&step) && before.contains(&step));
    if (step.role == Role::kInterface) {
      members.push_back(half_interface ? kHalf : kFloat32);
    } else {
      members.push_back(step.is_kept ? kFloat32 : is_free && !ReadsLargeConstant(step) ? count++ : kHalf);
    }
  }
  const auto member = [&](const Step& step) { return members[&step - steps.data()]; };
  std::vector<std::vector<int>> groups;
  for (const Step& step : steps) {
    for (const Value* result : step.results) {
      std::vector<int> group = {member(step)};
      for (const Step* reader : flow.ReadersOf(result)) group.push_back(member(*reader));
      groups.insert(groups.end(), flow.IsInLoop(result) ? 2 : 1, group);  // There a Cast runs in every pass.
    }
  }
  const std::vector<bool> is_half = SidesWithFewestSplits(count, groups, stop);
  for (Step& step : steps) step.is_half = is_half[member(step)];
}

}  // namespace

std::vector<Step> ChoosePrecisions(Model& model, int opset, const HalfOptions& options) {
  HalfSurveys surveys(model.stop());
  return ChoosePrecisions(model, opset, options, surveys);
}

std::vector<Step> ChoosePrecisions(Model& model, int opset, const HalfOptions& options,
                                   HalfSurveys& surveys) {
  Flow flow(model.graph(), opset);
  const std::unordered_set<const Node*> named = NodesNamed(model, options.kept);
  for (Step& step : flow.steps()) step.is_kept |= named.contains(step.node);
  if (const float gain = KeepWideNumbers(flow, surveys); options.interface && gain > kLargestHalf) {
    throw Error(Reason::kUnsupportedType,
                Format("a weight of {:g} reaches an output, and float16 ends at 65504", gain),
                Format("Pass {} rather than {}.", Mention(Option::kFp16), Mention(Option::kFp16Io)));
  }
  KeepExactNumbers(flow);
  KeepQuantizedSteps(flow);
  MinimiseCasts(flow, options.interface, model.stop());
  return std::move(flow.steps());
}

}  // namespace p2o
