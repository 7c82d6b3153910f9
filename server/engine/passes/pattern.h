#pragma once

// Fusions that read like their formulas:
//
//   const Pattern x;
//   Fuse(model, {{x * Call("Sigmoid", {x}), [&](const Match& m) -> Patch {
//     if (m[x]->dtype() != DType::kFloat32) return {};
//     return [&](Builder& b) { return b.Emit("Swish", {m[x]}); };
//   }}});
//
// Only a patch gets a builder, and a patch cannot fail, so a rule that declines leaves nothing behind.

#include <functional>
#include <initializer_list>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/graph/builder.h"

namespace p2o {

// Describes a value by the nodes that compute it. Copies are one pattern, and stand for one value wherever
// they occur in a formula.
class Pattern {
 public:
  Pattern();               // Any value.
  Pattern(double number);  // NOLINT(*-explicit-*): a constant whose one element is the number.

  // The same, if the value passes the test. That is asked before its operands are looked at.
  Pattern Where(bool (*test)(const Value*)) const;
  // The same, if the value has one use, so that its node goes when its user does.
  Pattern Sole() const;
  // A value from which `step` leads to one of this pattern. A step that gives null leads nowhere.
  Pattern Behind(Value* (*step)(Value*)) const;

  friend Pattern Call(std::string_view op, std::vector<Pattern> operands);
  friend Pattern operator|(const Pattern& first, const Pattern& second);

 private:
  friend class Match;
  struct Term;
  explicit Pattern(Term term);

  std::shared_ptr<const Term> term_;
};

// A result of a standard node with just these operands, which Add and Mul may have in either order. `op` must
// outlive the pattern.
Pattern Call(std::string_view op, std::vector<Pattern> operands);
// Either, and `first` if both will do.
Pattern operator|(const Pattern& first, const Pattern& second);

inline Pattern operator+(const Pattern& a, const Pattern& b) { return Call("Add", {a, b}); }
inline Pattern operator-(const Pattern& a, const Pattern& b) { return Call("Sub", {a, b}); }
inline Pattern operator*(const Pattern& a, const Pattern& b) { return Call("Mul", {a, b}); }
inline Pattern operator/(const Pattern& a, const Pattern& b) { return Call("Div", {a, b}); }
inline Pattern operator-(const Pattern& a) { return Call("Neg", {a}) | a * -1; }

// Emits a value. One that a rule returns outlives the rule's own variables, but not its Match.
using Patch = std::function<Value*(Builder&)>;

class Match;

struct Fusion {
  Pattern pattern;
  // What replaces the matched value. If this is empty, the next way to match is tried.
  std::function<Patch(const Match&)> rule;
};

// The values that the parts of a pattern stand for.
class Match {
 public:
  // Null for a part of an alternative that was not taken.
  Value* operator[](const Pattern& part) const { return ValueOf(part.term_.get()); }
  // The value of the whole pattern.
  Value* result() const { return bindings_.front().second; }

  // The first patch that the rule gives for `value`, if any.
  Patch Find(const Fusion& fusion, Value* value);

 private:
  struct Goal;

  Value* ValueOf(const Pattern::Term* term) const;
  bool Reach(const Goal* goal);
  bool ReachParts(const Goal& goal);

  const Fusion* fusion_ = nullptr;
  Patch patch_;
  std::vector<std::pair<const Pattern::Term*, Value*>> bindings_;
};

// Replaces each node's result by the patch of the first fusion that has one. It is a Rewrite.
bool Fuse(Model& model, std::initializer_list<Fusion> fusions);

}  // namespace p2o
