#include "engine/ops/math/broadcast.h"
#include "engine/ops/math/families.h"

namespace p2o {
namespace {

template <OnnxOp Onnx>
Values Binary(const Op& op, Builder& b) {
  const auto [x, y] = BroadcastOperands(op, b);
  return b.Binary(Onnx.name(), x, y);
}

bool HoldsLengths(const Value* x) {
  return x->elements && std::ranges::all_of(*x->elements, &Dim::is_length);
}

Values FloorDivide(const Op& op, Builder& b) {
  const auto [x, y] = BroadcastOperands(op, b);
  if (!IsInteger(x->dtype())) throw Unsupported("only integers are supported");
  if (HoldsLengths(x) && HoldsLengths(y)) return b.Div(x, y);
  // Mod has the divisor's sign, so what is left divides exactly.
  return b.Div(b.Sub(x, b.Emit("Mod", {x, y})), y);
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"add", Binary<"Add">},
    {"divide", Binary<"Div">},
    {"elementwise_pow", Binary<"Pow">},
    {"floor_divide", FloorDivide},
    {"maximum", Binary<"Max">},
    {"minimum", Binary<"Min">},
    {"multiply", Binary<"Mul">},
    {"subtract", Binary<"Sub">},
});

}  // namespace

Lowerings ArithmeticLowerings() { return kLowerings; }

}  // namespace p2o
