#include "engine/options/ways_round.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <map>
#include <optional>
#include <ranges>
#include <set>
#include <unordered_set>
#include <utility>

#include "engine/base/mention.h"
#include "engine/base/valid_utf8.h"
#include "engine/paddle/cut.h"

namespace p2o {
namespace {

using paddle::Block;
using paddle::Operation;
using paddle::Program;
using paddle::VariableId;
using Ids = std::vector<VariableId>;
using IdSet = std::unordered_set<VariableId>;

bool BlamesOperator(const Problem& problem) {
  return !problem.op.empty() &&
         (KindOf(problem.reason) == ErrorKind::kUnsupported || problem.reason == Reason::kMalformedGraph);
}

Ids Joined(const std::vector<paddle::Port>& ports) {
  Ids ids;
  for (const paddle::Port& port : ports) ids.append_range(port.variables);
  return ids;
}

// With all that its blocks read.
Ids Operands(const Operation& operation) {
  Ids ids = Joined(operation.inputs);
  for (const Block& block : operation.blocks) {
    ids.append_range(block.results);
    for (const Operation& inner : block.operations) ids.append_range(Operands(inner));
  }
  return ids;
}

bool HoldsAny(const IdSet& set, const auto& ids) {
  return std::ranges::any_of(ids, [&](VariableId id) { return set.contains(id); });
}

// Finds the results of the main block's operations that the problems blame, or that hold what they blame.
class Blame {
 public:
  Blame(const Program& program, std::span<const Problem> problems) : program_(program) {
    for (const Problem& problem : problems | std::views::filter(BlamesOperator)) {
      Uses& uses = by_type_[problem.op];
      uses.locations.insert(problem.location);
      uses.has_more = uses.has_more || problem.count > 1 || problem.location.empty();
      uses.has_begun = uses.has_begun || problem.location.empty();
    }
  }

  // By the type of the blamed operator.
  std::map<std::string, IdSet> Results() && {
    for (const Operation& operation : program_.main.operations) Visit(operation, operation);
    return std::move(results_);
  }

 private:
  // A problem locates only its first use, so if it has more, any later one of the type may be meant.
  struct Uses {
    std::set<std::string> locations;
    bool has_more = false;
    bool has_begun = false;
    const Operation* last_holder = nullptr;
  };

  void Visit(const Operation& operation, const Operation& outermost) {
    for (const Block& block : operation.blocks) {
      for (const Operation& inner : block.operations) Visit(inner, outermost);
    }
    const auto found = by_type_.find(Printable(operation.ShownType()));
    if (found == by_type_.end()) return;
    Uses& uses = found->second;
    const bool is_located = std::ranges::any_of(Joined(operation.outputs), [&](VariableId id) {
      return uses.locations.contains(Printable(AsUtf8(program_.variables[id].name)));
    });
    uses.has_begun = uses.has_begun || is_located;
    const bool is_blamed = is_located || (uses.has_begun && uses.has_more);
    if (is_blamed && std::exchange(uses.last_holder, &outermost) != &outermost)
      results_[found->first].insert_range(Joined(outermost.outputs));
  }

  const Program& program_;
  std::map<std::string, Uses> by_type_;
  std::map<std::string, IdSet> results_;
};

// `ids`, and all that the main block computes from them, or else from their elements alone.
IdSet WithDependents(const Program& program, IdSet ids, bool by_elements) {
  for (const Operation& operation : program.main.operations) {
    const bool measures =
        operation.type == "shape" || operation.type == "shape64" || operation.type == "numel";
    if (!(by_elements && measures) && HoldsAny(ids, Operands(operation)))
      ids.insert_range(Joined(operation.outputs));
  }
  return ids;
}

// The results that the main block still has without its NMS. Nothing if it cannot be cut there.
std::optional<IdSet> LeftWithoutNms(const Program& program) {
  if (std::ranges::none_of(program.main.operations, paddle::IsNms)) return std::nullopt;
  Program cut = program;
  try {
    paddle::CutBeforeNms(cut);
  } catch (const Error&) {
    return std::nullopt;
  }
  IdSet left;
  for (const Operation& operation : cut.main.operations) left.insert_range(Joined(operation.outputs));
  return left;
}

// The nearest tensors to `wanted`, on their way from the inputs, that are not `lost` and can be outputs.
// Lengths and constants are of no use as outputs.
std::vector<std::string> TensorsBefore(const Program& program, IdSet wanted, const IdSet& lost) {
  const IdSet computed = WithDependents(
      program, {program.main.arguments.begin(), program.main.arguments.end()}, /*by_elements=*/true);
  IdSet offered;
  for (const paddle::NamedResult& tensor : paddle::ListTensors(program)) {
    const paddle::Variable& variable = program.variables[tensor.id];
    if (!lost.contains(tensor.id) && !IsComplex(variable.dtype) && AsUtf8(variable.name) == variable.name)
      offered.insert(tensor.id);
  }
  std::vector<std::string> names;
  for (const Operation& operation : std::views::reverse(program.main.operations)) {
    bool looks_further = false;
    for (const VariableId id : Joined(operation.outputs) | std::views::reverse) {
      if (!wanted.contains(id) || !computed.contains(id)) continue;
      if (offered.contains(id)) names.push_back(program.variables[id].name);
      looks_further = looks_further || !offered.contains(id);
    }
    if (looks_further) wanted.insert_range(Operands(operation));
  }
  std::ranges::reverse(names);
  return names;
}

// All that the rest of the model needs, if that is few enough to read. Or else what the blamed operators
// take.
std::vector<std::string> ChooseOutputs(const Program& program, const IdSet& blamed) {
  constexpr size_t kMostNames = 8;
  const IdSet lost = WithDependents(program, blamed, /*by_elements=*/false);
  std::vector<std::string> operands = TensorsBefore(program, blamed, lost);
  if (operands.empty()) return {};
  std::vector<std::string> all =
      TensorsBefore(program, {program.main.results.begin(), program.main.results.end()}, lost);
  if (!all.empty() && all.size() <= kMostNames) return all;
  operands.resize(std::min(operands.size(), kMostNames));
  return operands;
}

std::string Otherwise(std::string_view way, std::string remedy) {
  if (remedy.empty()) return std::string(way);
  remedy.front() = absl::ascii_tolower(remedy.front());
  return Format("{} Otherwise, {}", way, remedy);
}

// For a remedy that says to leave out an NMS which cannot be.
std::string InPlaceOfNoNms(const std::string& outputs) {
  return Format("End the model early with {}, and suppress the boxes in your own code.",
                outputs.empty() ? Mention(Option::kOutputs) : outputs);
}

// `outputs` is a mention, or is empty.
std::string WithWayRound(std::string remedy, bool goes_with_nms, const std::string& outputs) {
  const std::string some_outputs = Mention(Option::kOutputs);
  const size_t cut = remedy.find(some_outputs);
  const auto keeps_the_model = [](const TextPiece& piece) {
    return piece.is_mention() && piece.option != "custom_ops";
  };
  if (cut == std::string::npos && std::ranges::any_of(SplitAtMentions(remedy), keeps_the_model))
    return remedy;
  if (cut != std::string::npos && !outputs.empty()) remedy.replace(cut, some_outputs.size(), outputs);
  if (goes_with_nms)
    return Otherwise(
        Format("Pass {}, and suppress the boxes in your own code.", Mention(Option::kNms, "none")), remedy);
  if (cut != std::string::npos || outputs.empty()) return remedy;
  return Otherwise(Format("End the model early with {}, and compute the rest in your own code.", outputs),
                   remedy);
}

}  // namespace

void OfferWaysRound(const Program& program, std::span<Problem> problems) {
  if (std::ranges::none_of(problems, BlamesOperator)) return;
  std::map<std::string, IdSet> by_type = Blame(program, problems).Results();
  IdSet blamed;
  for (const auto& [type, ids] : by_type) blamed.insert_range(ids);
  if (blamed.empty()) return;
  const std::optional<IdSet> left = LeftWithoutNms(program);
  const auto goes_with_nms = [&](const IdSet& ids) { return left && !HoldsAny(*left, ids); };
  const bool all_go_with_nms = goes_with_nms(blamed);
  const std::vector<std::string> names = ChooseOutputs(program, blamed);
  const std::string outputs = names.empty() ? "" : Joinable({.option = "outputs", .values = names});
  for (Problem& problem : problems | std::views::filter(BlamesOperator)) {
    if (!problem.remedy.contains(Mention(Option::kNms, "none"))) {
      problem.remedy = WithWayRound(std::move(problem.remedy), all_go_with_nms, outputs);
    } else if (!goes_with_nms(by_type[problem.op])) {
      problem.remedy = InPlaceOfNoNms(outputs);
    }
  }
}

}  // namespace p2o
