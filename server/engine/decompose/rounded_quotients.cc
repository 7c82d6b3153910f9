#include "engine/decompose/rounded_quotients.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "engine/decompose/barriers.h"
#include "engine/graph/rearrangement.h"

namespace p2o {
namespace {

bool IsTiny(const Value* x) { return x->fixed_size().value_or(INT64_MAX) <= 8; }

bool Rounds(const Node& node) {
  return node.Is("Floor") || node.Is("Ceil") || node.Is("Round") ||
         (node.Is("Cast") && IsInteger(node.output()->dtype()));
}

bool PassesOnLastBit(const Node& node) {
  constexpr std::array<std::string_view, 11> kOps = {"Abs", "Add", "Cast", "Clip", "Gather", "Max",
                                                     "Min", "Mul", "Neg",  "Sub",  "Where"};
  return std::ranges::contains(kOps, node.op) || OnlyReshapes(node) || !MovedOperands(node).empty();
}

// Whether one of the nearest users rounds the quotient, with a result that `matters`.
bool ReachesRounding(const Node& quotient, bool (*matters)(const Value*)) {
  if (quotient.output()->dtype() != DType::kFloat32) return false;
  int exponent = 0;
  if (std::abs(std::frexp(quotient.input(1)->AsReal().value_or(0), &exponent)) == 0.5) return false;
  constexpr size_t kMostValues = 32;
  Values reached = quotient.output();
  for (size_t i = 0; i < std::min(reached.size(), kMostValues); ++i) {
    for (const Use& use : reached[i]->uses()) {
      if (Rounds(*use.node) && matters(use.node->output())) return true;
      if (!Rounds(*use.node) && PassesOnLastBit(*use.node)) reached.append_range(use.node->outputs());
    }
  }
  return false;
}

// Veltkamp's two parts of at most 12 bits, whose products are exact.
std::pair<Value*, Value*> Halves(Builder& b, Value* x) {
  Value* scaled = b.Mul(x, 4097);
  Value* high = b.Sub(scaled, b.Sub(scaled, x));
  return {high, b.Sub(x, high)};
}

// x - quotient * y, without the rounding of the product.
Value* Rest(Builder& b, Value* x, Value* quotient, Value* y) {
  const auto [quotient_high, quotient_low] = Halves(b, quotient);
  const auto [y_high, y_low] = Halves(b, y);
  for (Value* part : {quotient_high, quotient_low}) {
    x = b.Sub(x, b.Mul(part, y_high));
    x = b.Sub(x, b.Mul(part, y_low));
  }
  return x;
}

Value* Abs(Builder& b, Value* x) { return b.Emit("Abs", {x}); }

// An estimate that is 0, infinite or too large to be halved stays as it is.
Value* Corrected(Builder& b, Value* estimate, Value* rest, Value* y) {
  Value* error = b.Mul(rest, b.Emit("Reciprocal", {y}));
  Value* size = Abs(b, error);
  Value* is_sound = b.Less(size, Abs(b, estimate));
  return b.Where(is_sound, b.Add(estimate, error), estimate);
}

}  // namespace

bool IsRoundedSoon(const Node& quotient) {
  return ReachesRounding(quotient, [](const Value* /*rounded*/) { return true; });
}

bool SpacesPositions(const Node& quotient) {
  return IsTiny(quotient.output()) && ReachesRounding(quotient, [](const Value* rounded) {
           return IsInteger(rounded->dtype()) && !IsTiny(rounded);
         });
}

void CorrectQuotient(Node& quotient, Builder& b) {
  Value* x = quotient.input(0);
  Value* y = quotient.input(1);
  Value* estimate = b.Emit("Div", {x, y});
  ReplaceNode(quotient, Corrected(b, estimate, Rest(b, x, estimate, y), y));
}

void CorrectQuotientInSteps(Node& quotient, Builder& b) {
  Value* x = quotient.input(0);
  Value* y = quotient.input(1);
  Value* estimate = Copied(b, b.Emit("Div", {x, y}));
  ReplaceNode(quotient, Corrected(b, estimate, Copied(b, Rest(b, x, estimate, y)), y));
}

// Each round takes off 24 bits of the quotient, and leaves at most half the divisor, of either sign. The
// copies keep a consumer from fusing more steps than it has registers for.
Values ExactRemainder(const Node& node, Builder& b) {
  if (node.output()->dtype() != DType::kFloat32) return {};
  Value* x = Abs(b, node.input(0));
  Value* y = Abs(b, node.input(1));
  Value* rest = x;
  for (int round = 0; round < 2; ++round) {
    Value* estimate = Copied(b, b.Mul(rest, b.Emit("Reciprocal", {y})));
    Value* quotient = Corrected(b, estimate, Copied(b, Rest(b, rest, estimate, y)), y);
    rest = Copied(b, Rest(b, rest, b.Emit("Round", {Copied(b, quotient)}), y));
  }
  rest = Copied(b, b.Where(b.Less(rest, 0), b.Add(rest, y), rest));
  rest = b.Mul(rest, b.Emit("Sign", {node.input(0)}));
  return b.Where(b.Less(x, y), node.input(0), rest);
}

}  // namespace p2o
