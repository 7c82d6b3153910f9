#include <cmath>
#include <numbers>

#include "engine/passes/pattern.h"
#include "engine/passes/polynomial.h"
#include "engine/passes/rewriting.h"

// Finds Gelu, HardSwish and HardSigmoid where they were written out.

namespace p2o {
namespace {

// The operand that a node scales or shifts by one number, or null.
Value* LinearOperand(const Node* node) {
  if (!node || !(node->Is("Add") || node->Is("Mul") || node->Is("Div"))) return nullptr;
  const std::optional<ConstantOperand> operands = SplitOperands(*node);
  if (!operands || operands->constant->fixed_size() != 1 || (node->Is("Div") && operands->comes_first))
    return nullptr;
  return operands->variable;
}

// What `value` is a linear function of, through nodes that nothing else uses.
Value* Core(Value* value) {
  for (int depth = 0; depth < kDeepestFormula && value->uses().size() == 1; ++depth) {
    Value* operand = LinearOperand(value->producer());
    if (!operand) break;
    value = operand;
  }
  return value;
}

// The same for the last node of a formula, which multiplies or divides and may have many uses. Runtimes have
// these operators only in float32.
Value* CoreOfResult(Value* result) {
  const Node* node = result->producer();
  if (result->dtype() != DType::kFloat32 || (!node->Is("Mul") && !node->Is("Div"))) return nullptr;
  Value* operand = LinearOperand(node);
  if (!operand) return result;
  Value* core = Core(operand);
  return core->uses().size() == 1 ? core : nullptr;
}

// The number that `value` is `core` times, or else NaN, which is near nothing.
double FactorOf(const Value* core, const Value* value) {
  const std::optional<Polynomial> line = PolynomialIn(core, value);
  return line && (*line)[0] == 0 ? (*line)[1] : NAN;
}

// top * clip(alpha * x + beta, 0, 1)
struct Ramp {
  Pattern x;
  Pattern line = x.Behind(Core);
  Pattern top =
      Pattern().Where([](const Value* bound) { return bound->AsReal() > 0 && bound->AsReal() <= 1e3; });
  Pattern whole = (Call("HardSigmoid", {x}) | Call("Clip", {line, 0, top})).Sole();

  double Top(const Match& m) const { return m[top] ? *m[top]->AsReal() : 1; }

  // beta and alpha.
  std::optional<Polynomial> Line(const Match& m) const {
    const Node& node = *m[whole]->producer();
    if (!m[line]) return Polynomial{node.Float("beta", 0.5F), node.Float("alpha", 0.2F)};
    const std::optional<Polynomial> high = PolynomialIn(m[x], m[line]);
    if (!high || !std::isfinite((*high)[0] + (*high)[1])) return std::nullopt;
    return Polynomial{(*high)[0] / Top(m), (*high)[1] / Top(m)};
  }
};

}  // namespace

bool FuseActivations(Model& model) {
  const Ramp ramp;
  const auto hard_sigmoid = [&](const Match& m) -> Patch {
    const std::optional<Polynomial> line = ramp.Line(m);
    if (!line || !IsNear(FactorOf(m[ramp.whole], m.result()) * ramp.Top(m), 1)) return {};
    if (!HaveSameType(m[ramp.x], m.result())) return {};
    return [&, line](Builder& b) {
      return b.Emit("HardSigmoid", {m[ramp.x]}, {{"alpha", (*line)[1]}, {"beta", (*line)[0]}});
    };
  };

  const Pattern x;
  const Pattern argument;
  const Pattern erf = Call("Erf", {argument}).Sole();
  const Pattern curve = ramp.whole | erf | Call("Tanh", {argument}).Sole();
  const Pattern term = x.Behind(Core);
  const Pattern gate = curve.Behind(Core);
  const Pattern product = term * gate;
  const auto gated = [&](const Match& m) -> Patch {
    const std::optional<Polynomial> line = PolynomialIn(m[curve], m[gate]);
    if (!line || m[x]->constant || !HaveSameType(m[x], m.result())) return {};
    // The result is x times this function of the curve.
    const auto outer = Product(*line, {FactorOf(m[product], m.result()) * FactorOf(m[x], m[term])});
    if (m[ramp.whole]) {
      if (m[ramp.x] != m[x] || !AreNear(ramp.Line(m), {0.5, 1.0 / 6}) ||
          !AreNear(outer, {0, 1 / ramp.Top(m)}))
        return {};
      return [&](Builder& b) { return b.Emit("HardSwish", {m[x]}); };
    }
    const double slope = std::sqrt(2 / std::numbers::pi);
    const Polynomial inner =
        m[erf] ? Polynomial{0, 1 / std::numbers::sqrt2} : Polynomial{0, slope, 0, 0.044715 * slope};
    if (!AreNear(outer, {0.5, 0.5}) || !AreNear(PolynomialIn(m[x], m[argument]), inner)) return {};
    return [&](Builder& b) {
      return b.Emit("Gelu", {m[x]}, m[erf] ? Attributes() : Attributes{{"approximate", "tanh"}});
    };
  };
  return Fuse(model,
              {{ramp.whole.Behind(CoreOfResult), hard_sigmoid}, {product.Behind(CoreOfResult), gated}});
}

}  // namespace p2o
