#include "engine/decompose/math.h"

#include <algorithm>
#include <utility>

namespace p2o {
namespace {

// Takes both numbers apart along a new last axis. A negative number is the complement of another, so numbers
// near 0 have no high bits, and stay right where int64 is held in fewer.
Value* CommonBits(Builder& b, Value* x, Value* y, DType dtype) {
  std::vector<int64_t> powers = Indices(0, 8 * ByteSize(dtype) - (dtype != DType::kUint8));
  for (int64_t& power : powers) power = int64_t{1} << power;
  const auto sign_of = [&](Value* number) { return b.Cast(b.Less(number, 0), DType::kInt64); };
  const auto flipped = [&](Value* bits, Value* sign) {
    return b.Emit("Abs", {b.Sub(bits, b.Unsqueeze(sign, {-1}))});
  };
  const auto bits_of = [&](Value* number, Value* sign) {
    Value* positive = b.Unsqueeze(b.Emit("Abs", {b.Add(number, sign)}), {-1});
    return flipped(b.Emit("Mod", {b.Div(positive, b.Ints(powers)), b.Int(2)}), sign);
  };
  Value* x_sign = sign_of(x);
  Value* y_sign = sign_of(y);
  Value* sign = b.Mul(x_sign, y_sign);
  Value* x_bits = bits_of(x, x_sign);
  Value* bits = flipped(b.Mul(x_bits, bits_of(y, y_sign)), sign);
  Value* positive = b.Reduce("ReduceSum", b.Mul(bits, b.Ints(powers)), {-1}, false);
  return b.Sub(b.Mul(positive, b.Sub(1, b.Mul(sign, 2))), sign);
}

}  // namespace

// Negating the opposite comparison would be wrong for NaN.
Values OrEqual(const Node& node, Builder& b) {
  Value* larger = node.input(node.op == "GreaterOrEqual" ? 0 : 1);
  Value* smaller = node.input(node.op == "GreaterOrEqual" ? 1 : 0);
  if (!IsFloat(larger->dtype())) return b.Not(b.Less(larger, smaller));
  return b.Or(b.Greater(larger, smaller), b.Equal(larger, smaller));
}

Values IntegerExtreme(const Node& node, Builder& b) {
  if (IsFloat(node.output()->dtype())) return {};
  Value* best = node.input(0);
  for (Value* x : std::span(node.inputs()).subspan(1))
    best = b.Where(node.op == "Max" ? b.Less(best, x) : b.Less(x, best), x, best);
  return best;
}

Values ClipOtherTypes(const Node& node, Builder& b) {
  Value* x = node.input(0);
  // int8 is clipped as float32, between casts.
  if ((IsFloat(x->dtype()) && x->dtype() != DType::kFloat64) || x->dtype() == DType::kInt8) return {};
  if (node.input(1)) x = b.Max(x, node.input(1));
  return node.input(2) ? b.Min(x, node.input(2)) : x;
}

bool MayPassInt32(const Node& node) {
  const auto is_known = [](const Value* x) {
    const auto is_modest = [](Dim dim) {
      return dim.is_symbol() || (dim.is_number() && std::in_range<int32_t>(dim.value()));
    };
    return !x || (x->elements && std::ranges::all_of(*x->elements, is_modest));
  };
  return node.output()->dtype() == DType::kInt64 && !std::ranges::all_of(node.inputs(), is_known);
}

Values Float64Sigmoid(const Node& node, Builder& b) {
  Value* x = node.input(0);
  return x->dtype() == DType::kFloat64 ? b.Div(1, b.Add(b.Emit("Exp", {b.Neg(x)}), 1)) : Values();
}

// Integers go through float64, as they do in Paddle.
Values PowOfOneType(const Node& node, Builder& b) {
  const DType dtype = node.input(0)->dtype();
  const DType real = IsFloat(dtype) ? dtype : DType::kFloat64;
  if (dtype == real && node.input(1)->dtype() == real) return {};
  return b.Cast(b.Pow(b.Cast(node.input(0), real), b.Cast(node.input(1), real)), dtype);
}

// x + y counts the common bits twice, and the others once.
Values BitwiseByArithmetic(const Node& node, Builder& b) {
  const DType dtype = node.output()->dtype();
  Value* x = b.Cast(node.input(0), DType::kInt64);
  Value* y = b.Cast(node.input(1), DType::kInt64);
  Value* common = CommonBits(b, x, y, dtype);
  if (node.op == "BitwiseAnd") return b.Cast(common, dtype);
  return b.Cast(b.Add(b.Sub(x, common), node.op == "BitwiseOr" ? y : b.Sub(y, common)), dtype);
}

Values NotBySubtracting(const Node& node, Builder& b) {
  return b.Sub(node.output()->dtype() == DType::kUint8 ? UINT8_MAX : -1, node.input(0));
}

}  // namespace p2o
