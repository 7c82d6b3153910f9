// Gradients of the functions of one variable, from a table of their derivatives. At a kink, each takes the
// side that Paddle's kernel takes.

#include <cmath>
#include <limits>
#include <numbers>
#include <vector>

#include "engine/ops/gradient/chain_rule.h"
#include "engine/ops/gradient/families.h"
#include "engine/ops/registry.h"

namespace p2o {
namespace {

// Where a function is differentiated. Paddle keeps the argument x for some functions, and the value y for
// others.
struct Point {
  const Op& op;
  Builder& b;

  Value* x() const { return op.Input("x"); }
  Value* y() const { return op.Input("out"); }
  Value* Kept() const { return op.IsTensor("x") ? x() : y(); }

  Value* Of(std::string_view function, Value* v) const { return b.Emit(function, {v}); }
  Value* Square(Value* v) const { return b.Mul(v, v); }
  Value* Inverse(Value* v) const { return Of("Reciprocal", v); }
  Value* OneIf(Value* flags) const { return b.Cast(flags, Kept()->dtype()); }
  Value* OneBetween(Value* v, double low, double high) const {
    return OneIf(b.And(b.Greater(v, low), b.Less(v, high)));
  }
};

// The function's slope, and then the derivatives of that slope with respect to the variable that Paddle
// keeps, as far as Paddle has operators for them. Those that go unused are dropped from the graph.
using Slopes = std::vector<Operand>;
using Derivative = Slopes (*)(const Point&, Builder&);

Slopes Flat(const Point& p, Builder&) {
  p.op.Ignore({"decimals"});  // Steps of any size are flat.
  return {0};
}

Slopes Abs(const Point& p, Builder&) { return {p.Of("Sign", p.x()), 0}; }
Slopes Square(const Point& p, Builder& b) { return {b.Mul(p.x(), 2), 2}; }
Slopes Sqrt(const Point& p, Builder& b) { return {b.Div(0.5, p.y())}; }
Slopes Rsqrt(const Point& p, Builder& b) { return {b.Mul(b.Mul(p.Square(p.y()), p.y()), -0.5)}; }
Slopes Reciprocal(const Point& p, Builder& b) { return {b.Neg(p.Square(p.y()))}; }

Slopes Pow(const Point& p, Builder& b) {
  Value* x = p.x();
  Value* n = b.Cast(p.op.Scalar("y", DType::kFloat32), x->dtype());
  const auto power = [&](int less) -> Operand {
    Value* exponent = b.Sub(n, less);
    return exponent->AsReal() == 0 ? Operand(1) : exponent->AsReal() == 1 ? x : b.Pow(x, exponent);
  };
  // Past its last term, a polynomial's derivative is 0 even where the power is infinite.
  const auto term = [&](Value* factor, int less) -> Operand {
    return factor->AsReal() == 0 ? Operand(0) : b.Mul(factor, power(less));
  };
  Value* second = b.Mul(n, b.Sub(n, 1));
  return {term(n, 1), term(second, 2), term(b.Mul(second, b.Sub(n, 2)), 3)};
}

Slopes Exp(const Point& p, Builder&) { return {p.y()}; }
Slopes Expm1(const Point& p, Builder& b) { return {b.Add(p.y(), 1)}; }
Slopes Log(const Point& p, Builder& b) { return {p.Inverse(p.x()), b.Div(-1, p.Square(p.x()))}; }
Slopes Log1p(const Point& p, Builder& b) { return {p.Inverse(b.Add(p.x(), 1))}; }
Slopes Log2(const Point& p, Builder& b) { return {b.Div(std::numbers::log2e, p.x())}; }
Slopes Log10(const Point& p, Builder& b) { return {b.Div(std::numbers::log10e, p.x())}; }

Slopes Logit(const Point& p, Builder& b) {
  const double eps = p.op.Float("eps");
  Value* is_outside = b.Or(b.Less(p.x(), eps), b.Greater(p.x(), 1 - eps));
  const bool gives_nan = !p.op.Bool("has_old_kinks", false) && eps == 0;
  return {b.Where(is_outside, gives_nan ? std::numeric_limits<double>::quiet_NaN() : 0.0,
                  p.Inverse(b.Mul(b.Sub(1, p.x()), p.x())))};
}

Slopes Erf(const Point& p, Builder& b) {
  return {b.Mul(p.Of("Exp", b.Neg(p.Square(p.x()))), 2 * std::numbers::inv_sqrtpi)};
}

Slopes Erfinv(const Point& p, Builder& b) {
  return {b.Mul(p.Of("Exp", p.Square(p.y())), 0.5 / std::numbers::inv_sqrtpi)};
}

Slopes LogGamma(const Point& p, Builder& b) { return {FindLowering("digamma")->lower(p.op, b).front()}; }

Slopes Sin(const Point& p, Builder& b) {
  Value* cosine = p.Of("Cos", p.x());
  return {cosine, b.Neg(p.Of("Sin", p.x())), b.Neg(cosine)};
}

Slopes Cos(const Point& p, Builder& b) {
  Value* sine = p.Of("Sin", p.x());
  return {b.Neg(sine), b.Neg(p.Of("Cos", p.x())), sine};
}

Slopes Tan(const Point& p, Builder&) { return {p.Inverse(p.Square(p.Of("Cos", p.x())))}; }
Slopes Asin(const Point& p, Builder& b) { return {p.Inverse(p.Of("Sqrt", b.Sub(1, p.Square(p.x()))))}; }
Slopes Acos(const Point& p, Builder& b) { return {b.Div(-1, p.Of("Sqrt", b.Sub(1, p.Square(p.x()))))}; }
Slopes Atan(const Point& p, Builder& b) { return {p.Inverse(b.Add(p.Square(p.x()), 1))}; }
Slopes Sinh(const Point& p, Builder&) { return {p.Of("Cosh", p.x())}; }
Slopes Cosh(const Point& p, Builder&) { return {p.Of("Sinh", p.x())}; }
Slopes Tanh(const Point& p, Builder& b) { return {b.Sub(1, p.Square(p.y())), b.Mul(p.y(), -2), -2}; }
Slopes Asinh(const Point& p, Builder& b) { return {p.Inverse(p.Of("Sqrt", b.Add(p.Square(p.x()), 1)))}; }
Slopes Acosh(const Point& p, Builder& b) { return {p.Inverse(p.Of("Sqrt", b.Sub(p.Square(p.x()), 1)))}; }
Slopes Atanh(const Point& p, Builder& b) { return {p.Inverse(b.Sub(1, p.Square(p.x())))}; }
Slopes TanhShrink(const Point& p, Builder&) { return {p.Square(p.Of("Tanh", p.x()))}; }

Slopes ScaledTanh(const Point& p, Builder& b) {
  const double inner = p.op.Float("scale_a");
  return {b.Mul(b.Sub(1, p.Square(p.Of("Tanh", b.Mul(p.x(), inner)))), inner * p.op.Float("scale_b"))};
}

Slopes Sigmoid(const Point& p, Builder& b) {
  return {b.Mul(p.y(), b.Sub(1, p.y())), b.Sub(1, b.Mul(p.y(), 2)), -2};
}

Slopes LogSigmoid(const Point& p, Builder& b) { return {p.Of("Sigmoid", b.Neg(p.x()))}; }
Slopes Softsign(const Point& p, Builder& b) { return {p.Inverse(p.Square(b.Add(p.Of("Abs", p.x()), 1)))}; }

Slopes Swish(const Point& p, Builder& b) {
  Value* z = b.Mul(p.x(), p.op.Float("beta", 1));
  Value* gate = p.Of("Sigmoid", z);
  return {b.Mul(gate, b.Add(b.Mul(z, b.Sub(1, gate)), 1))};
}

Slopes Softplus(const Point& p, Builder& b) {
  const double beta = p.op.Float("beta");
  Value* z = b.Mul(p.x(), beta);
  Value* is_linear = b.Greater(z, p.op.Float("threshold"));
  Value* gate = p.Of("Sigmoid", z);
  return {b.Where(is_linear, 1, gate),
          b.Where(is_linear, 0, b.Mul(b.Mul(gate, p.Of("Sigmoid", b.Neg(z))), beta))};
}

Slopes Mish(const Point& p, Builder& b) {
  Value* x = p.x();
  const double threshold = p.op.Float("lambda");
  if (p.op.Bool("cuts_both_ends", false) && threshold < 20)
    throw Unsupported("in Paddle 1, its threshold must be at least 20");
  Value* softplus = b.Where(b.Greater(x, threshold), x, p.Of("Softplus", x));
  Value* gate = p.Of("Tanh", softplus);
  Value* inner = b.Sub(1, p.Of("Exp", b.Neg(softplus)));
  return {b.Add(gate, b.Mul(b.Mul(x, b.Sub(1, p.Square(gate))), inner))};
}

Slopes Gelu(const Point& p, Builder& b) {
  constexpr double kPeak = std::numbers::inv_sqrtpi / std::numbers::sqrt2;  // Of the normal density.
  constexpr double kCubic = 0.044715;
  Value* x = p.x();
  Value* square = p.Square(x);
  Value* step = nullptr;  // From -1 to 1.
  Value* density = nullptr;
  if (p.op.Bool("approximate")) {
    step = p.Of("Tanh", b.Mul(x, b.Add(b.Mul(square, 2 * kPeak * kCubic), 2 * kPeak)));
    density = b.Mul(b.Sub(1, p.Square(step)), b.Add(b.Mul(square, 3 * kPeak * kCubic), kPeak));
  } else {
    step = p.Of("Erf", b.Div(x, std::numbers::sqrt2));
    density = b.Mul(p.Of("Exp", b.Mul(square, -0.5)), kPeak);
  }
  return {b.Add(b.Mul(b.Add(step, 1), 0.5), b.Mul(x, density))};
}

// x above 0, and below it a curve whose slope is `factor` * exp(x / `width`).
Slopes Exponential(const Point& p, Builder& b, double factor, double width) {
  Value* is_linear = b.Greater(p.x(), 0);
  Value* curve = b.Mul(p.Of("Exp", b.Div(p.x(), width)), factor);
  return {b.Where(is_linear, 1, curve), b.Where(is_linear, 0, b.Div(curve, width))};
}

Slopes Elu(const Point& p, Builder& b) { return Exponential(p, b, p.op.Float("alpha"), 1); }
Slopes Celu(const Point& p, Builder& b) { return Exponential(p, b, 1, p.op.Float("alpha")); }

Slopes Selu(const Point& p, Builder& b) {
  const double scale = p.op.Float("scale");
  return {b.Where(b.Greater(p.y(), 0), scale, b.Add(p.y(), scale * p.op.Float("alpha")))};
}

Slopes Relu(const Point& p, Builder& b) { return {p.OneIf(b.Greater(p.y(), 0)), 0}; }
Slopes Relu6(const Point& p, Builder&) { return {p.OneBetween(p.y(), 0, p.op.Float("threshold", 6))}; }

// At 0, only the first order counts as linear, and only in the kernels that keep x.
Slopes LeakyRelu(const Point& p, Builder& b) {
  const bool includes_zero = p.op.IsTensor("x") && p.op.IsTensor("out_grad");
  Value* is_linear = includes_zero ? b.GreaterOrEqual(p.x(), 0) : b.Greater(p.Kept(), 0);
  return {b.Where(is_linear, b.Scalar(1, p.Kept()->dtype()), p.op.Float("negative_slope")), 0};
}

Slopes RandomizedRelu(const Point& p, Builder&) {
  p.op.Ignore({"lower", "upper", "is_test"});  // The forward operator has put the slopes in its noise.
  return {p.op.Input("noise")};
}

Slopes ThresholdedRelu(const Point& p, Builder& b) {
  p.op.Ignore({"value"});  // It is a constant.
  return {p.OneIf(b.Greater(p.x(), p.op.Float("threshold")))};
}

Slopes HardTanh(const Point& p, Builder&) {
  return {p.OneBetween(p.x(), p.op.Float("t_min"), p.op.Float("t_max"))};
}

Slopes HardSigmoid(const Point& p, Builder& b) {
  p.op.Ignore({"offset"});  // y includes it.
  return {b.Mul(p.OneBetween(p.y(), 0, 1), p.op.Float("slope"))};
}

Slopes HardSwish(const Point& p, Builder& b) {
  Value* shifted = b.Add(p.x(), p.op.Float("offset", 3));
  Value* curve = b.Div(b.Add(shifted, p.x()), p.op.Float("scale", 6));
  return {b.Where(b.Less(shifted, p.op.Float("threshold", 6)), b.Where(b.Greater(shifted, 0), curve, 0), 1)};
}

Slopes HardShrink(const Point& p, Builder& b) {
  const char* comparison = p.op.Bool("keeps_threshold", true) ? "GreaterOrEqual" : "Greater";
  return {p.OneIf(b.Binary(comparison, p.Of("Abs", p.x()), p.op.Float("threshold")))};
}

Slopes SoftShrink(const Point& p, Builder& b) {
  return {p.OneIf(b.Greater(p.Of("Abs", p.x()), p.op.Float("threshold")))};
}

Slopes Clip(const Point& p, Builder& b) {
  const char* comparison = p.op.Bool("has_old_kinks", false) ? "Less" : "LessOrEqual";
  Value* x = p.x();
  return {p.OneIf(b.And(b.Binary(comparison, p.op.Scalar("min", x->dtype()), x),
                        b.Binary(comparison, x, p.op.Scalar("max", x->dtype())))),
          0};
}

Slopes Dropout(const Point& p, Builder& b) {
  Value* rate = p.op.Scalar("p", DType::kFloat32);
  p.op.Ignore({"seed", "fix_seed"});  // Nothing is random at inference.
  if (!p.op.Bool("is_test") && rate->AsReal() != 0)
    throw Unsupported("it was saved in training mode; call eval() before exporting");
  if (p.op.Choice("mode", {"downgrade_in_infer", "upscale_in_train"}) == "upscale_in_train") return {1};
  return {b.Cast(b.Sub(1, rate), p.op.Input("out_grad")->dtype())};
}

Slopes SlopesAt(Derivative derivative, const Op& op, Builder& b) {
  op.Ignore({"x", "out"});  // Either tells as much as both.
  return derivative({op, b}, b);
}

// Null if a gradient is.
Value* Term(Builder& b, std::initializer_list<Value*> gradients, const Operand& slope) {
  if (std::ranges::contains(gradients, nullptr)) return nullptr;
  Operand product = slope;
  for (Value* g : gradients) product = b.Mul(g, product);
  return product.value;
}

template <Derivative Function>
Values First(const Op& op, Builder& b) {
  return b.Mul(op.Input("out_grad"), SlopesAt(Function, op, b).at(0));
}

// The gradients for the kept variable and for g. A function that is linear in pieces has only the latter.
template <Derivative Function>
Values Second(const Op& op, Builder& b) {
  const Slopes slopes = SlopesAt(Function, op, b);
  const HigherOrder in = SecondOrder(op);
  Value* like = Point{op, b}.Kept();
  Value* for_g = SumOfTerms(b, {Term(b, {in.ggx}, slopes.at(0))}, like);
  if (op.result_count() == 1) return for_g;
  return {SumOfTerms(b, {Term(b, {in.g, in.ggx}, slopes.at(1))}, like), for_g};
}

// For a slope that is a power of y, where Paddle gives the result of X_grad in the stead of g.
template <Derivative Function, int Power>
Values SecondOfRoot(const Op& op, Builder& b) {
  Value* ggx = op.Input("grad_x_grad");
  return {b.Mul(b.Mul(op.Input("grad_x"), ggx), b.Div(Power, op.Input("out"))),
          b.Mul(ggx, SlopesAt(Function, op, b).at(0))};
}

// The gradients for the kept variable, for g and for ggx.
template <Derivative Function>
Values Third(const Op& op, Builder& b) {
  const Slopes slopes = SlopesAt(Function, op, b);
  const HigherOrder in = ThirdOrder(op);
  Value* like = Point{op, b}.Kept();
  return {
      SumOfTerms(b, {Term(b, {in.of_x, in.g, in.ggx}, slopes.at(2)), Term(b, {in.of_g, in.ggx}, slopes[1])},
                 like),
      SumOfTerms(b, {Term(b, {in.of_x, in.ggx}, slopes[1])}, like),
      SumOfTerms(b, {Term(b, {in.of_x, in.g}, slopes[1]), Term(b, {in.of_g}, slopes[0])}, like)};
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"abs_grad", First<Abs>},
    {"abs_double_grad", Second<Abs>},
    {"acos_grad", First<Acos>},
    {"acosh_grad", First<Acosh>},
    {"asin_grad", First<Asin>},
    {"asinh_grad", First<Asinh>},
    {"atan_grad", First<Atan>},
    {"atanh_grad", First<Atanh>},
    {"ceil_grad", First<Flat>},
    {"celu_grad", First<Celu>},
    {"celu_double_grad", Second<Celu>},
    {"clip_grad", First<Clip>},
    {"clip_double_grad", Second<Clip>},
    {"cos_grad", First<Cos>},
    {"cos_double_grad", Second<Cos>},
    {"cos_triple_grad", Third<Cos>},
    {"cosh_grad", First<Cosh>},
    {"dropout_grad", First<Dropout>},
    {"elu_grad", First<Elu>},
    {"elu_double_grad", Second<Elu>},
    {"erf_grad", First<Erf>},
    {"erfinv_grad", First<Erfinv>},
    {"exp_grad", First<Exp>},
    {"expm1_grad", First<Expm1>},
    {"floor_grad", First<Flat>},
    {"gelu_grad", First<Gelu>},
    {"hardshrink_grad", First<HardShrink>},
    {"hardsigmoid_grad", First<HardSigmoid>},
    {"hardswish_grad", First<HardSwish>},
    {"hardtanh_grad", First<HardTanh>},
    {"leaky_relu_grad", First<LeakyRelu>},
    {"leaky_relu_double_grad", Second<LeakyRelu>},
    {"lgamma_grad", First<LogGamma>},
    {"log_grad", First<Log>},
    {"log_double_grad", Second<Log>},
    {"log10_grad", First<Log10>},
    {"log1p_grad", First<Log1p>},
    {"log2_grad", First<Log2>},
    {"logit_grad", First<Logit>},
    {"logsigmoid_grad", First<LogSigmoid>},
    {"mish_grad", First<Mish>},
    {"pow_grad", First<Pow>},
    {"pow_double_grad", Second<Pow>},
    {"pow_triple_grad", Third<Pow>},
    {"reciprocal_grad", First<Reciprocal>},
    {"relu_grad", First<Relu>},
    {"relu_double_grad", Second<Relu>},
    {"relu6_grad", First<Relu6>},
    {"round_grad", First<Flat>},
    {"rrelu_grad", First<RandomizedRelu>},
    {"rsqrt_grad", First<Rsqrt>},
    {"rsqrt_double_grad", SecondOfRoot<Rsqrt, 3>},
    {"selu_grad", First<Selu>},
    {"sigmoid_grad", First<Sigmoid>},
    {"sigmoid_double_grad", Second<Sigmoid>},
    {"sigmoid_triple_grad", Third<Sigmoid>},
    {"silu_grad", First<Swish>},
    {"sin_grad", First<Sin>},
    {"sin_double_grad", Second<Sin>},
    {"sin_triple_grad", Third<Sin>},
    {"sinh_grad", First<Sinh>},
    {"softplus_grad", First<Softplus>},
    {"softplus_double_grad", Second<Softplus>},
    {"softshrink_grad", First<SoftShrink>},
    {"softsign_grad", First<Softsign>},
    {"sqrt_grad", First<Sqrt>},
    {"sqrt_double_grad", SecondOfRoot<Sqrt, -1>},
    {"square_grad", First<Square>},
    {"square_double_grad", Second<Square>},
    {"stanh_grad", First<ScaledTanh>},
    {"swish_grad", First<Swish>},
    {"tan_grad", First<Tan>},
    {"tanh_grad", First<Tanh>},
    {"tanh_double_grad", Second<Tanh>},
    {"tanh_triple_grad", Third<Tanh>},
    {"tanh_shrink_grad", First<TanhShrink>},
    {"thresholded_relu_grad", First<ThresholdedRelu>},
    {"trunc_grad", First<Flat>},
});

}  // namespace

Lowerings PointwiseGradientLowerings() { return kLowerings; }

}  // namespace p2o
