// Gradients of the elementwise operators that broadcast, but for multiply, which is among the products.

#include <utility>

#include "engine/ops/gradient/chain_rule.h"
#include "engine/ops/gradient/families.h"
#include "engine/ops/layout.h"
#include "engine/ops/math/elementary.h"

namespace p2o {
namespace {

// The gradients for x and y, in the result's shape.
using Pair = std::pair<Value*, Value*>;
using Rule = Pair (*)(const Op&, Builder&, Value* x, Value* y, Value* g);

Pair Split(Builder& b, Value* is_first, Value* g) {
  return {b.Where(is_first, g, 0), b.Where(is_first, 0, g)};
}

Pair Add(const Op&, Builder&, Value*, Value*, Value* g) { return {g, g}; }
Pair Subtract(const Op&, Builder& b, Value*, Value*, Value* g) { return {g, b.Neg(g)}; }

Pair Divide(const Op& op, Builder& b, Value*, Value* y, Value* g) {
  Value* scaled = b.Div(g, y);
  return {scaled, b.Neg(b.Mul(scaled, op.Input("out")))};
}

Pair Remainder(const Op&, Builder& b, Value* x, Value* y, Value* g) {
  return {g, b.Neg(b.Mul(g, b.Emit("Floor", {b.Div(x, y)})))};
}

Pair Pow(const Op& op, Builder& b, Value* x, Value* y, Value* g) {
  if (op.Bool("higher_rank_goes_first", false) && op.Input("x")->rank() < op.Input("y")->rank())
    throw Unsupported("in Paddle 1, its base must have as many axes as its exponent");
  Value* for_x = b.Mul(b.Mul(g, y), b.Pow(x, b.Sub(y, 1)));
  Value* for_y = b.Mul(b.Mul(g, b.Emit("Log", {x})), b.Pow(x, y));
  return {b.Where(b.Equal(y, 0), 0, for_x), b.Where(b.And(b.Equal(x, 0), b.GreaterOrEqual(y, 0)), 0, for_y)};
}

Pair Atan2(const Op&, Builder& b, Value* x, Value* y, Value* g) {
  Value* scaled = b.Div(g, b.Add(b.Mul(x, x), b.Mul(y, y)));
  return {b.Mul(scaled, y), b.Neg(b.Mul(scaled, x))};
}

Pair Lerp(const Op& op, Builder& b, Value*, Value*, Value* g) {
  Value* weight = b.Cast(op.Input("weight"), g->dtype());
  return {b.Mul(g, b.Sub(1, weight)), b.Mul(g, weight)};
}

// A tie is shared, where it used to go to y.
template <OnnxOp Beats>
Pair Extreme(const Op& op, Builder& b, Value* x, Value* y, Value* g) {
  const auto [for_x, for_y] = Split(b, b.Binary(Beats.name(), x, y), g);
  if (op.Bool("has_old_kinks", false)) return {for_x, for_y};
  Value* half = b.Where(b.Equal(x, y), b.Mul(g, 0.5), 0);
  return {b.Add(for_x, half), b.Sub(for_y, half)};
}

template <OnnxOp Beats>
Pair ExtremeOfNumbers(const Op&, Builder& b, Value* x, Value* y, Value* g) {
  return Split(b, b.Or(b.Binary(Beats.name(), x, y), IsNan(b, y)), g);
}

Pair Where(const Op& op, Builder& b, Value*, Value*, Value* g) { return Split(b, op.Input("condition"), g); }

template <Rule Derivative>
Values First(const Op& op, Builder& b) {
  op.Ignore({"out"});  // It follows from x and y.
  Value* g = op.Input("out_grad");
  Value* x = op.Input("x");
  Value* y = op.Input("y");
  const Broadcasting broadcasting(op, b, g);
  const auto [for_x, for_y] = Derivative(op, b, broadcasting.Aligned(x), broadcasting.Aligned(y), g);
  return {broadcasting.Undone(for_x, x), broadcasting.Undone(for_y, y)};
}

template <int Sign>
Values SecondOfSum(const Op& op, Builder& b) {
  op.Ignore({"y"});  // It only has the shape of an absent ggy.
  const HigherOrder in = SecondOrder(op);
  const Broadcasting broadcasting(op, b, in.g);
  Value* ggy = in.ggy ? b.Mul(broadcasting.Aligned(in.ggy), Sign) : nullptr;
  return b.Expand(SumOfTerms(b, {broadcasting.Aligned(in.ggx), ggy}, in.g), b.ShapeOf(in.g));
}

Values ThirdOfSum(const Op& op, Builder& b) {
  const HigherOrder in = ThirdOrder(op);
  const Broadcasting broadcasting(op, b, in.of_g);
  const auto back = [&](Value* operand) { return operand ? broadcasting.Undone(in.of_g, operand) : nullptr; };
  return {back(in.ggx), back(in.ggy)};
}

// The gradients for y, for the quotient and for g.
Values SecondOfQuotient(const Op& op, Builder& b) {
  Value* quotient = op.Input("out");
  const HigherOrder in = SecondOrder(op);
  const Broadcasting broadcasting(op, b, quotient);
  Value* y = broadcasting.Aligned(op.Input("y"));
  Value* ggy = broadcasting.Aligned(in.ggy);
  op.Ignore({"grad_x"});  // With g, it follows from that.
  Value* scaled = in.g ? b.Div(in.g, y) : broadcasting.Aligned(op.Input("grad_x"));
  Value* change =
      SumOfTerms(b, {broadcasting.Aligned(in.ggx), ggy ? b.Neg(b.Mul(quotient, ggy)) : nullptr}, quotient);
  Value* for_g = b.Div(change, y);
  Value* for_quotient =
      ggy ? b.Expand(b.Neg(b.Mul(scaled, ggy)), b.ShapeOf(quotient)) : ZerosLike(b, quotient);
  return {broadcasting.Undone(b.Neg(b.Mul(for_g, scaled)), op.Input("y")), for_quotient, for_g};
}

Values MaskedFill(const Op& op, Builder& b) {
  const auto [for_value, for_x] = Split(b, op.Input("mask"), op.Input("out_grad"));
  Value* value = op.Input("value");
  return {SummedLike(b, for_x, op.Input("x")), b.Cast(SummedLike(b, for_value, value), value->dtype())};
}

Values Prelu(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  Value* alpha = op.Input("alpha");
  const std::string_view mode = op.Choice("mode", {"all", "channel", "element"});
  op.Ignore({"data_format"});  // It only says where the channels are.
  Value* slopes = mode == "channel"   ? PerChannel(op, b, alpha, x)
                  : mode == "element" ? b.Reshape(alpha, b.ShapeOf(x, 1, kToEnd))
                                      : b.AsScalar(alpha);
  const auto [above, below] = Split(b, b.Greater(x, 0), op.Input("out_grad"));
  return {b.Add(above, b.Mul(below, slopes)), ShapedLike(b, SummedLike(b, b.Mul(below, x), slopes), alpha)};
}

Values SwiGlu(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  Value* g = op.Input("out_grad");
  const Values halves = op.IsTensor("y") ? Values{x, op.Input("y")} : b.SplitEvenly(x, -1, 2);
  Value* gate = b.Emit("Sigmoid", {halves[0]});
  Value* silu = b.Mul(halves[0], gate);
  const Values gradients = {b.Mul(b.Mul(g, halves[1]), b.Add(gate, b.Mul(silu, b.Sub(1, gate)))),
                            b.Mul(g, silu)};
  return op.IsTensor("y") ? gradients : Values{b.Concat(gradients, -1)};
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"add_grad", First<Add>},
    {"add_double_grad", SecondOfSum<1>},
    {"add_triple_grad", ThirdOfSum},
    {"atan2_grad", First<Atan2>},
    {"divide_grad", First<Divide>},
    {"divide_double_grad", SecondOfQuotient},
    {"elementwise_pow_grad", First<Pow>},
    {"fmax_grad", First<ExtremeOfNumbers<"GreaterOrEqual">>},
    {"fmin_grad", First<ExtremeOfNumbers<"LessOrEqual">>},
    {"lerp_grad", First<Lerp>},
    {"masked_fill_grad", MaskedFill},
    {"maximum_grad", First<Extreme<"Greater">>},
    {"minimum_grad", First<Extreme<"Less">>},
    {"prelu_grad", Prelu},
    {"remainder_grad", First<Remainder>},
    {"subtract_grad", First<Subtract>},
    {"subtract_double_grad", SecondOfSum<-1>},
    {"swiglu_grad", SwiGlu},
    {"where_grad", First<Where>},
});

}  // namespace

Lowerings ArithmeticGradientLowerings() { return kLowerings; }

}  // namespace p2o
