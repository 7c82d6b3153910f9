#include "engine/ops/math/elementary.h"
#include "engine/ops/math/families.h"
#include "engine/ops/math/lines.h"

namespace p2o {
namespace {

Value* FlattenedIfAsked(const Op& op, Builder& b) {
  return op.Bool("flatten", false) ? b.AsVector(op.Input("x")) : op.Input("x");
}

// Since Paddle 2.5 a running sum returns a tensor of one element as it is, even if it is exclusive.
Value* KeepLoneElement(const Op& op, Builder& b, Value* x, Value* sums) {
  if (!op.Bool("keeps_lone_element", true) || !op.Bool("exclusive", false)) return sums;
  if (std::ranges::any_of(x->shape(), [](Dim length) { return length.is_number() && length != 1; }))
    return sums;
  return b.Where(b.Equal(b.Emit("Size", {x}), 1), x, sums);
}

Values Cumsum(const Op& op, Builder& b) {
  Value* axis = op.Scalar("axis", DType::kInt64);
  const Attributes attributes = {{"exclusive", op.Bool("exclusive")}, {"reverse", op.Bool("reverse")}};
  return AlongAxis(b, FlattenedIfAsked(op, b), 0, [&](Value* x, int64_t /*first*/) {
    return KeepLoneElement(op, b, x, b.Emit("CumSum", {x, axis}, attributes));
  });
}

// Honours `reverse` and `exclusive`. An exclusive scan starts with `neutral`.
Value* Accumulate(const Op& op, Builder& b, Value* input, int64_t input_axis, double neutral,
                  const std::function<Value*(Value*, Value*)>& combine) {
  const bool is_reversed = op.Bool("reverse", false);
  const bool is_exclusive = op.Bool("exclusive", false);
  const auto accumulate = [&](Value* x, int64_t axis) {
    const auto oriented = [&](Value* y) {
      return is_reversed ? b.Slice(y, {axis}, {-1}, {kToFront}, {-1}) : y;
    };
    x = oriented(x);
    if (is_exclusive) {
      Value* positions = b.Iota(b.Length(x, axis));
      x = b.Where(LaidAlong(b, b.Equal(positions, 0), x, axis), neutral,
                  b.Gather(x, b.Sub(positions, 1), axis));
    }
    const auto step = [&](const Values& earlier, const Values& later) {
      return combine(earlier[0], later[0]);
    };
    return oriented(Scan(b, x, axis, step).front());
  };
  return AlongAxis(b, input, input_axis, accumulate).front();
}

Values Cumprod(const Op& op, Builder& b) {
  const auto products = [&](Value* x) {
    return Accumulate(op, b, x, op.Int("dim"), 1, [&](Value* p, Value* q) { return b.Mul(p, q); });
  };
  // The product of a later stretch may overflow float32 where no product from the start does.
  Value* x = op.Input("x");
  return IsFloat(x->dtype()) ? InFloat64(b, x, products) : products(x);
}

// Paddle starts from the lowest finite number, so no result is below that.
Values LogCumSumExp(const Op& op, Builder& b) {
  return InWideFloat(b, FlattenedIfAsked(op, b), [&](Value* x) {
    const double lowest = -LargestFinite(x->dtype());
    Value* sums = Accumulate(op, b, b.Max(x, lowest), op.Int("axis"), lowest, [&](Value* p, Value* q) {
      Value* larger = b.Max(p, q);
      return b.Add(larger, Log1p(b, b.Emit("Exp", {b.Sub(b.Min(p, q), larger)})));
    });
    return KeepLoneElement(op, b, x, sums);
  });
}

// Of equal elements the last wins, and NaN beats every number.
template <OnnxOp Beats>
Values RunningExtreme(const Op& op, Builder& b) {
  const auto better = [&](const Values& earlier, const Values& later) -> Values {
    Value* wins = b.Binary(Beats.name(), later[0], earlier[0]);
    if (IsFloat(later[0]->dtype())) wins = b.Or(wins, IsNan(b, later[0]));
    return {b.Where(wins, later[0], earlier[0]), b.Where(wins, later[1], earlier[1])};
  };
  return AlongAxis(b, op.Input("x"), op.Int("axis"), [&](Value* x, int64_t axis) -> Values {
    Value* indices = b.Expand(LaidAlong(b, b.Iota(b.Length(x, axis)), x, axis), b.ShapeOf(x));
    const Values best = Scan(b, {x, indices}, axis, better);
    return {best[0], b.Cast(best[1], op.Dtype("dtype"))};
  });
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"cummax", RunningExtreme<"GreaterOrEqual">},
    {"cummin", RunningExtreme<"LessOrEqual">},
    {"cumprod", Cumprod},
    {"cumsum", Cumsum},
    {"logcumsumexp", LogCumSumExp},
});

}  // namespace

Lowerings CumulativeLowerings() { return kLowerings; }

}  // namespace p2o
