#include <cmath>

#include "engine/ops/math/broadcast.h"
#include "engine/ops/math/elementary.h"
#include "engine/ops/math/families.h"

namespace p2o {
namespace {

template <OnnxOp Onnx>
Values Compare(const Op& op, Builder& b) {
  const auto [x, y] = BroadcastOperands(op, b);
  return b.Binary(Onnx.name(), x, y);
}

// Paddle calls two floats equal if they differ by less than a tolerance.
Value* AreEqual(const Op& op, Builder& b, Value* x, Value* y) {
  double tolerance = op.Float("tolerance", 1e-15);
  if (x->dtype() != DType::kFloat32 && x->dtype() != DType::kFloat64) return b.Equal(x, y);
  const bool is_single = x->dtype() == DType::kFloat32;
  // Around a large enough constant, no other number is that near.
  const std::optional<double> constant = y->AsReal();
  if (constant && std::abs(*constant) > tolerance * (is_single ? 0x1p25 : 0x1p54)) return b.Equal(x, y);
  if (const auto rounded = static_cast<float>(tolerance); is_single && rounded < tolerance)
    tolerance = std::nextafter(rounded, 1.0F);
  Value* are_near = b.Less(b.Emit("Abs", {b.Sub(x, y)}), tolerance);
  return constant ? are_near : b.Or(are_near, b.Equal(x, y));  // Infinities have no difference.
}

Values Equal(const Op& op, Builder& b) {
  const auto [x, y] = BroadcastOperands(op, b);
  return AreEqual(op, b, x, y);
}

Values NotEqual(const Op& op, Builder& b) { return b.Not(Equal(op, b).front()); }

Value* AnyAtAll(Builder& b, Value* flags) { return Any(b, flags, Indices(0, flags->rank())); }
Value* AllHold(Builder& b, Value* flags) { return b.Not(AnyAtAll(b, b.Not(flags))); }

// Tensors of different shapes are unequal, so only as many elements as both have are compared.
Values EqualAll(const Op& op, Builder& b) {
  const auto [x, y] = BroadcastOperands(op, b);
  Value* size = b.AsVector(b.Min(b.Emit("Size", {x}), b.Emit("Size", {y})));
  const auto start_of = [&](Value* tensor) { return b.Slice(b.AsVector(tensor), {0}, {0}, size); };
  Value* are_equal = AllHold(b, AreEqual(op, b, start_of(x), start_of(y)));
  if (x->rank() != y->rank()) return b.Scalar(0, DType::kBool);
  if (x->shape() == y->shape()) return are_equal;
  return b.And(are_equal, AllHold(b, b.Equal(b.ShapeOf(x), b.ShapeOf(y))));
}

Values IsClose(const Op& op, Builder& b) {
  auto [first, second] = BroadcastOperands(op, b);
  // Paddle compares booleans and integers as float64.
  if (!IsFloat(first->dtype())) {
    first = b.Cast(first, DType::kFloat64);
    second = b.Cast(second, DType::kFloat64);
  }
  // Paddle works out the allowance in float64, and then rounds it.
  Value* magnitude = b.Emit("Abs", {b.Cast(second, DType::kFloat64)});
  Value* allowance =
      b.Add(b.Mul(magnitude, op.Scalar("rtol", DType::kFloat64)), op.Scalar("atol", DType::kFloat64));
  Value* distance = b.Emit("Abs", {b.Sub(first, second)});
  Value* excess = b.Sub(distance, b.Cast(allowance, first->dtype()));
  Value* are_close = b.Or(b.Equal(first, second), b.Or(b.LessOrEqual(excess, 1e-15),
                                                       b.Equal(distance, b.Cast(allowance, first->dtype()))));
  return op.Bool("equal_nan") ? b.Or(are_close, b.And(IsNan(b, first), IsNan(b, second))) : are_close;
}

Values AllClose(const Op& op, Builder& b) { return AllHold(b, IsClose(op, b).front()); }

Value* IsFinite(Builder& b, Value* x) { return b.Not(b.Or(IsNan(b, x), IsInfinite(b, x))); }

template <Value* (*Test)(Builder&, Value*)>
Values EachElement(const Op& op, Builder& b) {
  return Test(b, op.Input("x"));
}

// Paddle 1 answers for the whole tensor.
template <Value* (*Quantifier)(Builder&, Value*), Value* (*Test)(Builder&, Value*)>
Values WholeTensor(const Op& op, Builder& b) {
  return b.AsVector(Quantifier(b, Test(b, op.Input("x"))));
}

template <OnnxOp Onnx>
Values Logical(const Op& op, Builder& b) {
  return b.Emit(Onnx.name(), {b.Cast(op.Input("x"), DType::kBool), b.Cast(op.Input("y"), DType::kBool)});
}

Values LogicalNot(const Op& op, Builder& b) { return b.Not(b.Cast(op.Input("x"), DType::kBool)); }

Values Where(const Op& op, Builder& b) {
  return b.Where(op.Input("condition"), op.Input("x"), op.Input("y"));
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"allclose", AllClose},
    {"equal", Equal},
    {"equal_all", EqualAll},
    {"greater_equal", Compare<"GreaterOrEqual">},
    {"greater_than", Compare<"Greater">},
    {"isclose", IsClose},
    {"isfinite", EachElement<IsFinite>},
    {"isinf", EachElement<IsInfinite>},
    {"isnan", EachElement<IsNan>},
    {"legacy.isfinite", WholeTensor<AllHold, IsFinite>},
    {"legacy.isinf", WholeTensor<AnyAtAll, IsInfinite>},
    {"legacy.isnan", WholeTensor<AnyAtAll, IsNan>},
    {"less_equal", Compare<"LessOrEqual">},
    {"less_than", Compare<"Less">},
    {"logical_and", Logical<"And">},
    {"logical_not", LogicalNot},
    {"logical_or", Logical<"Or">},
    {"logical_xor", Logical<"Xor">},
    {"not_equal", NotEqual},
    {"where", Where},
});

}  // namespace

Lowerings ComparisonLowerings() { return kLowerings; }

}  // namespace p2o
