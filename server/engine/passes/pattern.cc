#include "engine/passes/pattern.h"

#include <array>
#include <cstdint>
#include <optional>

#include "engine/passes/rewriting.h"

namespace p2o {
namespace {

constexpr size_t kMostOperands = 4;

bool IsSole(const Value* value) { return value->producer() && SoleProducerOf(value, value->producer()->op); }

}  // namespace

// Without an operator, the parts are alternatives, and any value will do if there are none.
struct Pattern::Term {
  std::string_view op;
  std::vector<Pattern> parts;
  std::optional<double> number;
  bool (*test)(const Value*) = nullptr;
  Value* (*step)(Value*) = nullptr;

  bool Admits(const Value* value) const {
    if (op.empty()) return number ? value->AsReal() == number : !test || test(value);
    const Node* node = value->producer();
    return node && node->inputs().size() == parts.size() && node->Is(op);
  }
};

Pattern::Pattern(Term term) : term_(std::make_shared<const Term>(std::move(term))) {}

Pattern::Pattern() : Pattern(Term{}) {}

Pattern::Pattern(double number) : Pattern(Term{.number = number}) {}

Pattern Pattern::Where(bool (*test)(const Value*)) const {
  return Pattern(Term{.parts = {*this}, .test = test});
}

Pattern Pattern::Sole() const { return Where(IsSole); }

Pattern Pattern::Behind(Value* (*step)(Value*)) const {
  return Pattern(Term{.parts = {*this}, .step = step});
}

Pattern Call(std::string_view op, std::vector<Pattern> operands) {
  if (operands.empty() || operands.size() > kMostOperands)
    throw InternalError(Format("a pattern of {} has {} operands", op, operands.size()));
  return Pattern(Pattern::Term{.op = op, .parts = std::move(operands)});
}

Pattern operator|(const Pattern& first, const Pattern& second) {
  return Pattern(Pattern::Term{.parts = {first, second}});
}

// What is still to be matched, as a list on the stack.
struct Match::Goal {
  const Pattern::Term* term;
  Value* value;
  const Goal* next;
};

Patch Match::Find(const Fusion& fusion, Value* value) {
  fusion_ = &fusion;
  bindings_.clear();
  const Goal whole{fusion.pattern.term_.get(), value, nullptr};
  return Reach(&whole) ? std::move(patch_) : Patch();
}

Value* Match::ValueOf(const Pattern::Term* term) const {
  for (const auto& [bound, value] : bindings_) {
    if (bound == term) return value;
  }
  return nullptr;
}

// True if this goal and all after it are met, and the rule then gives a patch. Otherwise it binds nothing.
bool Match::Reach(const Goal* goal) {
  if (!goal) {
    patch_ = fusion_->rule(*this);
    return patch_ != nullptr;
  }
  if (!goal->value || !goal->term->Admits(goal->value)) return false;
  if (const Value* bound = ValueOf(goal->term)) return bound == goal->value && Reach(goal->next);
  bindings_.emplace_back(goal->term, goal->value);
  if (ReachParts(*goal)) return true;
  bindings_.pop_back();
  return false;
}

bool Match::ReachParts(const Goal& goal) {
  const Pattern::Term& term = *goal.term;
  if (term.parts.empty()) return Reach(goal.next);
  if (term.op.empty()) {
    Value* value = term.step ? term.step(goal.value) : goal.value;
    return std::ranges::any_of(term.parts, [&](const Pattern& part) {
      const Goal alternative{part.term_.get(), value, goal.next};
      return Reach(&alternative);
    });
  }
  std::array<Goal, kMostOperands> operands{};
  const Goal* first = goal.next;
  for (size_t slot = term.parts.size(); slot-- > 0; first = &operands.at(slot))
    operands.at(slot) = {term.parts[slot].term_.get(), goal.value->producer()->input(slot), first};
  if (Reach(first)) return true;
  if (term.op != "Add" && term.op != "Mul") return false;
  std::swap(operands[0].value, operands[1].value);
  return Reach(first);
}

bool Fuse(Model& model, std::initializer_list<Fusion> fusions) {
  Match match;
  return Rewrite(model, [&](Node& node, Builder& b) -> Values {
    if (node.outputs().size() != 1) return {};
    for (const Fusion& fusion : fusions) {
      if (const Patch patch = match.Find(fusion, node.output())) return patch(b);
    }
    return {};
  });
}

}  // namespace p2o
