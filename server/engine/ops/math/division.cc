#include "engine/ops/math/broadcast.h"
#include "engine/ops/math/elementary.h"
#include "engine/ops/math/families.h"

namespace p2o {
namespace {

Values Divide(const Op& op, Builder& b) {
  const auto [x, y] = BroadcastOperands(op, b);
  return b.Div(x, y);
}

Values TruncDivide(const Op& op, Builder& b) { return Truncate(b, Divide(op, b).front()); }

// C's fmod, which has the dividend's sign.
Value* Fmod(Builder& b, Value* x, Value* y) { return b.Emit("Mod", {x, y}, {{"fmod", 1}}); }

// Where a remainder is not 0 and lacks the divisor's sign.
Value* HasOtherSign(Builder& b, Value* rest, Value* y) { return b.Less(b.Mul(rest, b.Emit("Sign", {y})), 0); }

Values Remainder(const Op& op, Builder& b) {
  const auto [x, y] = BroadcastOperands(op, b);
  // ONNX's fmod takes integers through float64 in some runtimes.
  if (op.Bool("integers_keep_sign", false) && !IsFloat(x->dtype())) return b.Sub(x, b.Mul(b.Div(x, y), y));
  if (!IsFloat(x->dtype())) return b.Emit("Mod", {x, y});
  Value* rest = Fmod(b, x, y);
  return b.Where(HasOtherSign(b, rest, y), b.Add(rest, y), rest);
}

// As in Python, 1 // 0.1 is 9, although 1 / 0.1 rounds to 10.
Values FloorDivide(const Op& op, Builder& b) {
  const auto [dividend, divisor] = BroadcastOperands(op, b);
  if (!IsFloat(dividend->dtype())) return FloorQuotient(b, dividend, divisor);
  Value* y = AsWideFloat(b, divisor);
  return InWideFloat(b, dividend, [&](Value* x) {
    Value* rest = Fmod(b, x, y);
    Value* nearly_whole = b.Sub(b.Div(b.Sub(x, rest), y), b.Cast(HasOtherSign(b, rest, y), x->dtype()));
    Value* floor = b.Emit("Floor", {nearly_whole});
    Value* whole = b.Add(floor, b.Cast(b.Greater(b.Sub(nearly_whole, floor), 0.5), x->dtype()));
    return b.Where(b.Equal(y, 0), b.Div(x, y), whole);
  });
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"divide", Divide},
    {"floor_divide", FloorDivide},
    {"remainder", Remainder},
    {"trunc_divide", TruncDivide},
});

}  // namespace

Lowerings DivisionLowerings() { return kLowerings; }

}  // namespace p2o
