#include "engine/ops/each_rank.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "engine/ops/deciding_inputs.h"
#include "engine/ops/possible_shapes.h"
#include "engine/ops/sequence/elements.h"

namespace p2o {
namespace {

using Lengths = std::vector<int64_t>;

bool HasSeveralRanks(const Value* x) { return x && !x->type.shape && !ShapesOf(x).empty(); }

std::string RanksInWords(const PossibleShapes& shapes) {
  std::string words;
  for (const auto& [rank, lengths] : shapes) words += Format("{}{}", words.empty() ? "" : " or ", rank);
  return words;
}

// Lowers one operation for the ranks of one operand, and leaves its other operands to the next.
class Dispatch {
 public:
  Dispatch(const paddle::Operation& operation, Scope& scope, paddle::VariableId id)
      : operation_(operation), scope_(scope), b_(scope.builder()), id_(id), x_(scope.Require(id)) {}
  Dispatch(const Dispatch&) = delete;
  Dispatch& operator=(const Dispatch&) = delete;
  ~Dispatch() { scope_.Bind(id_, x_); }

  Values Lower() {
    std::vector<Lengths> fitting;
    std::optional<Error> misfit;
    for (const auto& [rank, lengths] : ShapesOf(x_)) {
      try {
        LowerFor(lengths);  // Nothing reads these nodes.
        fitting.push_back(lengths);
      } catch (const Error& error) {
        if (error.reason() != Reason::kMalformedGraph) throw;
        misfit = error;
      }
    }
    if (fitting.empty()) throw Error(misfit.value());
    return Choose(fitting);
  }

 private:
  Values LowerFor(const Lengths& lengths) {
    scope_.Bind(id_, AssumeShape(b_, x_, lengths));
    Values results = LowerAtEachRank(operation_, scope_);
    if (std::ranges::any_of(results, [](const Value* x) { return x && x->type.is_sequence; }))
      throw Unsupported("the rank of a list's element is known only at run time");
    return results;
  }

  Values Choose(std::span<const Lengths> shapes) {
    if (shapes.size() == 1) return LowerFor(shapes.front());
    Values results = b_.If(
        HasRank(b_, x_, std::ssize(shapes.front())), [&] { return LowerFor(shapes.front()); },
        [&] { return Choose(shapes.subspan(1)); });
    NoteShapesOfBranches(b_, results);
    return results;
  }

  const paddle::Operation& operation_;
  Scope& scope_;
  Builder& b_;
  paddle::VariableId id_;
  Value* x_;
};

// Unset if the lowering needs a rank, or loses track of the ranks that its results can have.
std::optional<Values> LowerForAnyRank(const paddle::Operation& operation, Scope& scope) {
  Values results;
  try {
    results = scope.RunLowering(operation);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::kUnsupported) throw;
    return std::nullopt;
  }
  for (Value* result : results) {
    if (!result || result->type.shape || result->type.is_sequence) continue;
    if (!HasSeveralRanks(result)) return std::nullopt;
    NoteShapes(scope.builder(), result, ShapesOf(result));
  }
  return results;
}

}  // namespace

Values LowerAtEachRank(const paddle::Operation& operation, Scope& scope) {
  constexpr size_t kMostOperands = 3;  // The branches multiply.
  std::vector<paddle::VariableId> varying;
  for (const paddle::Port& port : operation.inputs) {
    for (const paddle::VariableId& id : port.variables) {
      if (HasSeveralRanks(scope.Find({&id, 1}).front())) varying.push_back(id);
    }
  }
  if (varying.empty() || varying.size() > kMostOperands || !operation.blocks.empty())
    return scope.RunLowering(operation);
  if (std::optional<Values> results = LowerForAnyRank(operation, scope)) return *std::move(results);
  return Dispatch(operation, scope, varying.front()).Lower();
}

Value* WithDeclaredRank(Builder& b, Value* x, const paddle::Variable& output) {
  if (!HasSeveralRanks(x)) return x;
  const PossibleShapes shapes = ShapesOf(x);
  const bool fits = output.shape && shapes.contains(std::ssize(*output.shape));
  const Lengths lengths(fits ? output.shape->size() : shapes.rbegin()->second.size(), -1);
  b.set_origin(x->producer() ? x->producer()->origin : nullptr);
  b.model().Warn(
      b.origin(), Reason::kOutputRankVaries,
      Format("as in Paddle, the output {} has the rank {}, depending on {}; it is declared with {}",
             Quoted(output.name), RanksInWords(shapes), DecidingInputs(b.model()).OfRank(x), lengths.size()),
      "Read the output's shape after each run.");
  // The type is true of only some runs, so it goes on a value that nothing else reads.
  const auto reads = [](const Use& use) { return use.node->domain != kLoweringDomain; };
  if (!x->producer() || !x->producer()->Is("If") || std::ranges::any_of(x->uses(), reads)) {
    const auto assumed = [&] { return AssumeShape(b, x, lengths); };
    x = b.If(HasRank(b, x, std::ssize(lengths)), assumed, [&] { return x; }).front();
  }
  x->type.shape = b.model().symbols().FromDeclared(lengths);
  return x;
}

}  // namespace p2o
