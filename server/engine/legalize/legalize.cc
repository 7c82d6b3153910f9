#include "engine/legalize/legalize.h"

#include <algorithm>
#include <utility>

#include "engine/base/cancellation.h"
#include "engine/graph/node_names.h"
#include "engine/graph/schema.h"
#include "engine/graph/verify.h"
#include "engine/legalize/early_opsets.h"
#include "engine/precision/half/narrow.h"
#include "engine/decompose/integer_quotients.h"
#include "engine/legalize/own_outputs.h"
#include "engine/precision/quantization/quantization.h"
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
                   {"UNSUPPORTED_OPSET",
                    Format("operator {} does not fit opset {}: {}",
                           node.origin ? Printable(node.origin->op) : node.op, opset_, error.what()),
                    error.problems().front().remedy});
      }
    });
  }

  // A replacement may itself need replacing, so this repeats until nothing changes.
  void Rewrite(const Target& target) {
    constexpr int kMostRounds = 16;
    for (int round = 0; round < kMostRounds; ++round) {
      bool changed = false;
      problems_.clear();
      OnEachNode([&](Node& node) {
        Builder b(model_, node);
        Values results = Decompose(node, b, opset_, target);
        if (results.empty()) results = InSupportedTypes(node, b, opset_);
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

std::vector<Problem> Fit(Model& model, int opset, const SimplifyOptions& options, const Target& target,
                         const std::optional<HalfOptions>& half, std::optional<HalfSummary>& summary) {
  Attempt attempt(model, opset);
  attempt.Rewrite(target);
  Simplify(model, options);
  HideIntegerReciprocals(model);
  NameNodes(model.graph());  // Here, so that they have the same names with and without FP16.
  if (half) summary = NarrowToHalf(model, opset, *half);
  OwnOutputs(model);
  attempt.OnEachNode([&](Node& node) {
    if (!node.domain.empty()) return;
    Respell(node, model, opset);
    DropDefaultAttributes(node, opset);
    if (const auto violation = SchemaViolation(node, opset))
      throw Unsupported(Format("ONNX's {} {} there", node.op, *violation));
  });
  if (options.verify) Verify(model.graph(), "respelling");
  return attempt.problems();
}

Problem RaisedWarning(const std::vector<Problem>& objections, int asked, int opset) {
  Problem warning = objections.front();
  warning.reason = "OPSET_RAISED";
  warning.message = Format("the opset was raised from {} to {}, because {}", asked, opset, warning.message);
  warning.remedy = "To refuse such a model instead, pass --exact-opset.";
  return warning;
}

int NearestReadOpset(Model& model, int asked, const Target& target) {
  const int opset = std::clamp(asked, target.min_opset(), target.max_opset());
  if (opset == asked) return opset;
  model.Warn(nullptr, opset > asked ? "OPSET_RAISED" : "OPSET_LOWERED",
             Format("the opset is {} rather than {}, because {} reads opsets {} to {}", opset, asked,
                    target.name(), target.min_opset(), target.max_opset()),
             "To refuse such a model instead, pass --exact-opset.");
  return opset;
}

}  // namespace

LegalModel Legalize(Model& model, int opset, bool exact, const SimplifyOptions& options, const Target& target,
                    const std::optional<HalfOptions>& half) {
  opset = NearestReadOpset(model, opset, target);
  ExpandQuantization(model, target);
  std::vector<Problem> first_objections;
  std::vector<Problem> last_objections;
  for (int tried = opset; tried <= target.max_opset(); ++tried) {
    std::unique_ptr<Model> copy = model.Clone();
    std::optional<HalfSummary> summary;
    std::vector<Problem> problems = Fit(*copy, tried, options, target, half, summary);
    if (!problems.empty()) {
      if (tried == opset) first_objections = problems;
      last_objections = std::move(problems);
      continue;
    }
    if (tried > opset && exact) {
      for (Problem& problem : first_objections)
        problem.remedy = Format("Pass --opset {}, or leave out --exact-opset.", tried);
      break;
    }
    if (tried > opset) copy->warnings.push_back(RaisedWarning(last_objections, opset, tried));
    return {std::move(copy), tried, summary};
  }
  if (target.max_opset() < kMaxOpset) {
    for (Problem& problem : last_objections)
      problem.remedy =
          Format("{} reads no higher opset. End the model before it with --outputs.", target.name());
  }
  throw Error(ErrorKind::kUnsupported, exact ? first_objections : last_objections);
}

}  // namespace p2o
