// The complex operators that mix the two parts. For the others, see by_parts.h.

#include <numbers>

#include "engine/ops/math/elementary.h"
#include "engine/ops/spectral/complex_parts.h"
#include "engine/ops/spectral/families.h"

namespace p2o {
namespace {

ComplexParts Parts(const Op& op, Builder& b, std::string_view name) {
  Value* x = op.Input(name);
  return op.IsComplex(name) ? SplitComplex(b, x) : ComplexParts{x, b.Scalar(0, x->dtype())};
}

void RequireTrailingBroadcast(const Op& op) {
  if (op.Int("axis", -1) != -1) throw Unsupported("complex numbers cannot be broadcast at an axis");
}

ComplexParts Times(Builder& b, const ComplexParts& x, const ComplexParts& y) {
  return {b.Sub(b.Mul(x.real, y.real), b.Mul(x.imag, y.imag)),
          b.Add(b.Mul(x.real, y.imag), b.Mul(x.imag, y.real))};
}

Value* SquaredModulus(Builder& b, const ComplexParts& z) {
  return b.Add(b.Mul(z.real, z.real), b.Mul(z.imag, z.imag));
}

ComplexParts Over(Builder& b, const ComplexParts& x, const ComplexParts& y) {
  const ComplexParts scaled = Times(b, x, {y.real, b.Neg(y.imag)});
  Value* divisor = SquaredModulus(b, y);
  return {b.Div(scaled.real, divisor), b.Div(scaled.imag, divisor)};
}

// The sign of a zero decides the side of the cut.
Value* Phase(Builder& b, const ComplexParts& z) {
  Value* angle = b.Emit("Atan", {b.Where(b.Equal(z.imag, 0), 0, b.Div(z.imag, z.real))});
  Value* half_turn =
      b.Where(SignBit(b, z.imag), b.Scalar(-std::numbers::pi, angle->dtype()), std::numbers::pi);
  return b.Where(SignBit(b, z.real), b.Add(angle, half_turn), angle);
}

ComplexParts Exponential(Builder& b, const ComplexParts& z) {
  Value* modulus = b.Emit("Exp", {z.real});
  return {b.Mul(modulus, b.Emit("Cos", {z.imag})), b.Mul(modulus, b.Emit("Sin", {z.imag}))};
}

ComplexParts Logarithm(Builder& b, const ComplexParts& z) {
  return {b.Mul(b.Emit("Log", {SquaredModulus(b, z)}), 0.5), Phase(b, z)};
}

ComplexParts Squared(Builder& b, const ComplexParts& z) { return Times(b, z, z); }

ComplexParts Reciprocal(Builder& b, const ComplexParts& z) {
  return Over(b, {b.Scalar(1, z.real->dtype()), b.Scalar(0, z.real->dtype())}, z);
}

template <ComplexParts (*Function)(Builder&, const ComplexParts&)>
Values OfOne(const Op& op, Builder& b) {
  return JoinComplex(b, Function(b, Parts(op, b, "x")));
}

template <ComplexParts (*Function)(Builder&, const ComplexParts&, const ComplexParts&)>
Values OfTwo(const Op& op, Builder& b) {
  RequireTrailingBroadcast(op);
  return JoinComplex(b, Function(b, Parts(op, b, "x"), Parts(op, b, "y")));
}

// Zero has no logarithm, and its powers are 0, or 1 for the exponent 0.
ComplexParts Raised(Builder& b, const ComplexParts& x, const ComplexParts& y) {
  if (y.real->AsReal() == 2 && y.imag->AsReal() == 0 && y.real->rank() <= x.real->rank())
    return Squared(b, x);
  const ComplexParts power = Exponential(b, Times(b, y, Logarithm(b, x)));
  Value* is_zero = b.Equal(SquaredModulus(b, x), 0);
  Value* of_zero = b.Cast(b.Equal(SquaredModulus(b, y), 0), x.real->dtype());
  return {b.Where(is_zero, of_zero, power.real), b.Where(is_zero, 0, power.imag)};
}

Values Power(const Op& op, Builder& b) {
  const ComplexParts x = Parts(op, b, "x");
  return JoinComplex(b, Raised(b, x, {op.Scalar("y", x.real->dtype()), b.Scalar(0, x.real->dtype())}));
}

Values Equal(const Op& op, Builder& b) {
  RequireTrailingBroadcast(op);
  const ComplexParts x = Parts(op, b, "x");
  const ComplexParts y = Parts(op, b, "y");
  return b.And(b.Equal(x.real, y.real), b.Equal(x.imag, y.imag));
}

Values FromParts(const Op& op, Builder& b) {
  Value* real = op.Input("real");
  Value* imag = op.Input("imag");
  if (real->type == imag->type) return JoinComplex(b, {real, imag});
  return JoinComplex(b, {b.Expand(real, b.ShapeOf(imag)), b.Expand(imag, b.ShapeOf(real))});
}

// Between a complex tensor and its real form, and for the conjugate of a real one.
Values Unchanged(const Op& op, Builder& /*b*/) { return op.Input("x"); }

Values Real(const Op& op, Builder& b) { return Parts(op, b, "x").real; }

Values Imag(const Op& op, Builder& b) { return Parts(op, b, "x").imag; }

Values Conj(const Op& op, Builder& b) { return Conjugate(b, op.Input("x")); }

Values Modulus(const Op& op, Builder& b) { return b.Reduce("ReduceL2", op.Input("x"), {-1}, false); }

Values Angle(const Op& op, Builder& b) { return Phase(b, Parts(op, b, "x")); }

Values AngleOfReal(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  return b.Where(b.Less(x, 0), std::numbers::pi, b.Where(b.Equal(x, x), 0, x));
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"angle", AngleOfReal},
    {"complex.abs", Modulus},
    {"complex.angle", Angle},
    {"complex.as_complex", Unchanged},
    {"complex.as_real", Unchanged},
    {"complex.complex", FromParts},
    {"complex.conj", Conj},
    {"complex.divide", OfTwo<Over>},
    {"complex.elementwise_pow", OfTwo<Raised>},
    {"complex.equal", Equal},
    {"complex.exp", OfOne<Exponential>},
    {"complex.imag", Imag},
    {"complex.log", OfOne<Logarithm>},
    {"complex.multiply", OfTwo<Times>},
    {"complex.pow", Power},
    {"complex.real", Real},
    {"complex.reciprocal", OfOne<Reciprocal>},
    {"complex.square", OfOne<Squared>},
    {"conj", Unchanged},
});

}  // namespace

Lowerings ComplexArithmeticLowerings() { return kLowerings; }

}  // namespace p2o
