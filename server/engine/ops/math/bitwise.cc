#include "engine/ops/math/broadcast.h"
#include "engine/ops/math/elementary.h"
#include "engine/ops/math/families.h"

namespace p2o {
namespace {

template <OnnxOp Onnx>
Values Bitwise(const Op& op, Builder& b) {
  const auto [x, y] = BroadcastOperands(op, b);
  return b.Binary(Format("{}{}", x->dtype() == DType::kBool ? "" : "Bitwise", Onnx.name()), x, y);
}

Values BitwiseNot(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  return x->dtype() == DType::kBool ? b.Not(x) : b.Emit("BitwiseNot", {x});
}

// ONNX shifts only unsigned types, so a shift is arithmetic on int64, which wraps.
struct Shift {
  Shift(const Op& op, Builder& b) {
    const auto [value, bits] = BroadcastOperands(op, b);
    dtype = value->dtype();
    if (!IsInteger(dtype)) throw Unsupported("only integers can be shifted");
    width = 8 * ByteSize(dtype);
    x = b.Cast(value, DType::kInt64);
    Value* given = b.Cast(bits, DType::kInt64);
    count = b.Where(b.Less(given, 0), width, b.Min(given, width));
  }

  DType dtype;
  int64_t width;
  Value* x;
  Value* count;  // From 0 to `width`, which stands for every count out of range.
};

// For exponents from 0 to 64, modulo 2^64.
Value* PowerOfTwo(Builder& b, Value* exponent) {
  std::vector<int64_t> powers(65);
  for (size_t i = 0; i < 64; ++i) powers[i] = static_cast<int64_t>(uint64_t{1} << i);
  return b.Gather(b.Ints(powers), exponent);
}

Values LeftShift(const Op& op, Builder& b) {
  op.Ignore({"is_arithmetic"});  // Both kinds shift zeros in.
  const Shift shift(op, b);
  return b.Cast(b.Mul(shift.x, PowerOfTwo(b, shift.count)), shift.dtype);
}

Values RightShift(const Op& op, Builder& b) {
  const Shift shift(op, b);
  Value* is_negative = b.Cast(b.Less(shift.x, 0), DType::kInt64);
  // From 63 on, the divisor does not fit, and only the sign is left.
  Value* quotient = FloorQuotient(b, shift.x, PowerOfTwo(b, b.Min(shift.count, 62)));
  Value* shifted = b.Where(b.Less(shift.count, 63), quotient, b.Neg(is_negative));
  if (!op.Bool("is_arithmetic")) {
    // Adding this carries away the copies of the sign bit.
    shifted = b.Add(shifted, b.Mul(is_negative, PowerOfTwo(b, b.Sub(shift.width, shift.count))));
  }
  return b.Cast(shifted, shift.dtype);
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"bitwise_and", Bitwise<"And">},
    {"bitwise_left_shift", LeftShift},
    {"bitwise_not", BitwiseNot},
    {"bitwise_or", Bitwise<"Or">},
    {"bitwise_right_shift", RightShift},
    {"bitwise_xor", Bitwise<"Xor">},
});

}  // namespace

Lowerings BitwiseLowerings() { return kLowerings; }

}  // namespace p2o
