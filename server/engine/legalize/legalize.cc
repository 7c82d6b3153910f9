#include "engine/legalize/legalize.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "engine/base/cancellation.h"
#include "engine/base/mention.h"
#include "engine/graph/node_names.h"
#include "engine/graph/verify.h"
#include "engine/legalize/large_operators.h"
#include "engine/legalize/objections.h"
#include "engine/legalize/own_outputs.h"
#include "engine/legalize/quirks.h"
#include "engine/legalize/respell.h"
#include "engine/legalize/supported_types.h"

namespace p2o {
namespace {

// Runs a step on every node, and records instead of throwing what the opset cannot say.
class Attempt {
 public:
  Attempt(Model& model, int opset) : model_(model), opset_(opset) {}

  const std::vector<Problem>& problems() const { return problems_; }

  void OnEachNode(const std::function<void(Node&)>& step) {
    ForEachNode(model_.graph(), [&](Node& node) {
      ThrowIfCancelled(model_.stop());
      try {
        step(node);
      } catch (const Error& error) {
        if (error.kind() != ErrorKind::kUnsupported) throw;
        AddProblem(problems_, node.origin,
                   {Reason::kUnsupportedOpset,
                    Format("operator {} does not fit opset {}: {}",
                           node.origin ? Printable(node.origin->op) : node.op, opset_, error.what()),
                    error.problems().front().remedy});
      }
    });
  }

  // A replacement may itself need replacing, so this repeats until nothing changes.
  void Rewrite(const Profile& profile) {
    constexpr int kMostRounds = 16;
    const Quirks quirks(profile, opset_);
    std::unordered_set<const Value*> well_typed;  // First results, whose addresses no later node can get.
    for (int round = 0; round < kMostRounds; ++round) {
      bool changed = false;
      problems_.clear();
      OnEachNode([&](Node& node) {
        Builder b(model_, node);
        Values results = quirks.Cure(node, b);
        if (results.empty() && !node.outputs().empty() && !well_typed.contains(node.output())) {
          results = InSupportedTypes(node, b, profile, opset_);
          well_typed.insert(node.output());
        }
        if (results.empty()) return;
        ReplaceNode(node, results);
        changed = true;
      });
      if (!changed) return;
    }
    throw InternalError("the decompositions do not end");
  }

 private:
  Model& model_;
  int opset_;
  std::vector<Problem> problems_;
};

std::vector<Problem> Fit(Model& model, int opset, const SimplifyOptions& options, const Profile& profile) {
  FitLargeOperators(model, opset, options, profile);
  Attempt attempt(model, opset);
  attempt.Rewrite(profile);
  Simplify(model, options);
  for (const auto guard : profile.graph_guards) guard(model);
  NameNodes(model.graph());  // Here, so that they have the same names in every precision.
  OwnOutputs(model);
  attempt.OnEachNode([&](Node& node) {
    if (node.domain.empty()) RequireSpelling(node, model, opset);
  });
  return attempt.problems();
}

std::string RefuseInstead() {
  return Format("To refuse such a model instead, pass {}.", Mention(Option::kExactOpset));
}

Problem RaisedWarning(const std::vector<Problem>& objections, int asked, int opset) {
  Problem warning = objections.front();
  warning.reason = Reason::kOpsetRaised;
  warning.message = Format("the opset was raised from {} to {}, because {}", asked, opset, warning.message);
  warning.remedy = RefuseInstead();
  return warning;
}

int NearestReadOpset(Model& model, int asked, const Profile& profile) {
  const int opset = std::clamp(asked, profile.opsets.first, profile.opsets.last);
  if (opset == asked) return opset;
  model.Warn(nullptr, opset > asked ? Reason::kOpsetRaised : Reason::kOpsetLowered,
             Format("the opset is {} rather than {}, because {} reads opsets {} to {}", opset, asked,
                    profile.name, profile.opsets.first, profile.opsets.last),
             RefuseInstead());
  return opset;
}

}  // namespace

LegalModel Legalize(Model& model, int opset, bool exact, const SimplifyOptions& options,
                    const Profile& profile) {
  opset = NearestReadOpset(model, opset, profile);
  std::vector<Problem> first_objections;
  std::vector<Problem> last_objections;
  for (int tried = opset; tried <= profile.opsets.last; ++tried) {
    std::unique_ptr<Model> copy = model.Clone();
    std::vector<Problem> problems = Fit(*copy, tried, options, profile);
    if (!problems.empty()) {
      if (tried == opset) first_objections = problems;
      last_objections = std::move(problems);
      continue;
    }
    if (tried > opset && exact) {
      for (Problem& problem : first_objections)
        problem.remedy = Format("Pass {}, or leave out {}.", Mention(Option::kOpset, std::to_string(tried)),
                                Mention(Option::kExactOpset));
      break;
    }
    if (tried > opset) copy->warnings.push_back(RaisedWarning(last_objections, opset, tried));
    return {std::move(copy), tried};
  }
  if (profile.opsets.last < kMaxOpset) {
    for (Problem& problem : last_objections)
      problem.remedy = Format("{} reads no higher opset. End the model before it with {}.", profile.name,
                              Mention(Option::kOutputs));
  }
  throw Error(exact ? first_objections : last_objections);
}

void Finalize(const LegalModel& legal, const SimplifyOptions& options, const Profile& profile) {
  Model& model = *legal.model;
  const Quirks quirks(profile, legal.opset);
  ForEachNode(model.graph(), [&](Node& node) {
    ThrowIfCancelled(model.stop());
    Builder b(model, node);
    quirks.Guard(node, b);
  });
  OwnOutputs(model);
  RaiseObjections(model, profile, quirks);
  ForEachNode(model.graph(), [&](Node& node) {
    ThrowIfCancelled(model.stop());
    if (node.domain.empty()) Respell(node, model, legal.opset);
  });
  if (options.verify) Verify(model.graph(), "respelling");
}

}  // namespace p2o
