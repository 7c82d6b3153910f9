#include <array>
#include <cmath>
#include <numbers>

#include "engine/passes/rewriting.h"

// Finds Gelu, HardSwish and HardSigmoid where they were written out. People order the terms in many ways, so
// the patterns are matched as formulas rather than as nodes.

namespace p2o {
namespace {

constexpr int kDeepestFormula = 6;

// The coefficients of 1, x, x^2 and x^3.
using Polynomial = std::array<double, 4>;

bool IsNear(const std::optional<Polynomial>& actual, const Polynomial& expected) {
  return actual &&
         std::ranges::equal(*actual, expected, [](double a, double b) { return p2o::IsNear(a, b); });
}

std::optional<Polynomial> Product(const Polynomial& a, const Polynomial& b) {
  Polynomial product{};
  for (size_t i = 0; i < a.size(); ++i) {
    for (size_t j = 0; j < b.size(); ++j) {
      if (a[i] == 0 || b[j] == 0) continue;
      if (i + j >= product.size()) return std::nullopt;
      product.at(i + j) += a[i] * b[j];
    }
  }
  return product;
}

std::optional<Polynomial> PolynomialIn(const Value* x, const Value* value, int depth = kDeepestFormula) {
  if (value == x) return Polynomial{0, 1};
  if (const auto number = value->AsReal()) return Polynomial{*number};
  const Node* node = value->producer();
  if (!node || node->inputs().size() != 2 || !Has(*node, Trait::kElementwise) || depth == 0)
    return std::nullopt;
  std::optional<Polynomial> a = PolynomialIn(x, node->input(0), depth - 1);
  const std::optional<Polynomial> b = a ? PolynomialIn(x, node->input(1), depth - 1) : std::nullopt;
  if (!b) return std::nullopt;
  if (node->op == "Mul") return Product(*a, *b);
  if (node->op == "Add" || node->op == "Sub") {
    for (size_t i = 0; i < a->size(); ++i) (*a)[i] += node->op == "Add" ? (*b)[i] : -(*b)[i];
    return a;
  }
  const std::optional<double> number = node->input(1)->AsReal();
  if (node->op == "Div" && number) return Product(*a, {1 / *number});
  if (node->op != "Pow" || (number != 2 && number != 3)) return std::nullopt;
  const std::optional<Polynomial> square = Product(*a, *a);
  return number == 2 || !square ? square : Product(*square, *a);
}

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

// clip(alpha * x + beta, 0, 1), which is a Clip node's result divided by its upper bound.
struct Ramp {
  Value* x;
  double alpha;
  double beta;
  double top;
};

std::optional<Ramp> AsRamp(const Value* value) {
  if (const Node* ramp = SoleProducerOf(value, "HardSigmoid"))
    return Ramp{ramp->input(0), ramp->Float("alpha", 0.2F), ramp->Float("beta", 0.5F), 1};
  const Node* clip = SoleProducerOf(value, "Clip");
  const std::optional<double> top = clip && clip->input(2) ? clip->input(2)->AsReal() : std::nullopt;
  const bool is_modest = top > 0 && top <= 1e3;
  if (!is_modest || !IsFilledWith(clip->input(1), 0)) return std::nullopt;
  Value* x = Core(clip->input(0));
  const std::optional<Polynomial> line = PolynomialIn(x, clip->input(0));
  if (!line || !std::isfinite((*line)[0] + (*line)[1])) return std::nullopt;
  return Ramp{x, (*line)[1] / *top, (*line)[0] / *top, *top};
}

// `scale` * x * `gate`, if that is an activation of x.
Value* Gated(Value* x, Value* gate, double scale, Builder& b) {
  const Value* core = Core(gate);
  std::optional<Polynomial> outer = PolynomialIn(core, gate);
  if (outer) outer = Product(*outer, {scale});
  if (const std::optional<Ramp> ramp = AsRamp(core)) {
    const bool is_swish = ramp->x == x && p2o::IsNear(ramp->alpha, 1.0 / 6) && p2o::IsNear(ramp->beta, 0.5);
    return is_swish && IsNear(outer, {0, 1 / ramp->top}) ? b.Emit("HardSwish", {x}) : nullptr;
  }
  if (!IsNear(outer, {0.5, 0.5})) return nullptr;
  if (const Node* erf = SoleProducerOf(core, "Erf"))
    return IsNear(PolynomialIn(x, erf->input(0)), {0, 1 / std::numbers::sqrt2}) ? b.Emit("Gelu", {x})
                                                                                : nullptr;
  const Node* tanh = SoleProducerOf(core, "Tanh");
  const double slope = std::sqrt(2 / std::numbers::pi);
  if (!tanh || !IsNear(PolynomialIn(x, tanh->input(0)), {0, slope, 0, 0.044715 * slope})) return nullptr;
  return b.Emit("Gelu", {x}, {{"approximate", "tanh"}});
}

// The number that `value` is `core` times.
std::optional<double> FactorOf(const Value* core, const Value* value) {
  const std::optional<Polynomial> line = PolynomialIn(core, value);
  return line && (*line)[0] == 0 ? std::optional((*line)[1]) : std::nullopt;
}

Value* Fused(const Node& node, Builder& b) {
  Value* operand = LinearOperand(&node);
  const Value* core = operand ? Core(operand) : node.output();
  const std::optional<double> scale = FactorOf(core, node.output());
  if (!scale || (operand && core->uses().size() != 1)) return nullptr;
  if (const auto ramp = operand ? AsRamp(core) : std::nullopt) {
    if (!p2o::IsNear(*scale * ramp->top, 1) || !HaveSameType(ramp->x, node.output())) return nullptr;
    return b.Emit("HardSigmoid", {ramp->x}, {{"alpha", ramp->alpha}, {"beta", ramp->beta}});
  }
  const Node* product = ProducerOf(core, "Mul");
  for (size_t slot = 0; product && slot < 2; ++slot) {
    Value* x = Core(product->input(slot));
    const std::optional<double> factor = FactorOf(x, product->input(slot));
    Value* gate = product->input(1 - slot);
    if (!factor || x->constant || gate->constant || !HaveSameType(x, node.output())) continue;
    if (Value* fused = Gated(x, gate, *scale * *factor, b)) return fused;
  }
  return nullptr;
}

}  // namespace

bool FuseActivations(Model& model) {
  return Rewrite(model, [](Node& node, Builder& b) -> Values {
    // A runtime has these operators only in float32.
    if ((!node.Is("Mul") && !node.Is("Div")) || node.output()->dtype() != DType::kFloat32) return {};
    Value* fused = Fused(node, b);
    return fused ? Values(fused) : Values();
  });
}

}  // namespace p2o
