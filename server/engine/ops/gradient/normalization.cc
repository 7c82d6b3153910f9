// Gradients of the normalizations, which compute their statistics anew rather than read those that Paddle
// saves.

#include "engine/ops/gradient/chain_rule.h"
#include "engine/ops/gradient/families.h"
#include "engine/ops/layout.h"
#include "engine/ops/reshaping.h"

namespace p2o {
namespace {

// x at mean 0 and variance 1, and the factor that brought it there.
struct Standardized {
  Value* values;
  Value* factor;
  std::vector<int64_t> axes;  // Those of the statistics. None if these are stored.

  Value* Mean(Builder& b, Value* terms) const { return b.Reduce("ReduceMean", terms, axes, true); }

  // The gradient for x, from that of the values.
  Value* Back(Builder& b, Value* g) const {
    if (!axes.empty()) g = b.Sub(b.Sub(g, Mean(b, g)), b.Mul(values, Mean(b, b.Mul(g, values))));
    return b.Mul(g, factor);
  }
};

Value* Factor(const Op& op, Builder& b, Value* variance) {
  return b.Emit("Reciprocal", {b.Emit("Sqrt", {b.Add(variance, op.Float("epsilon"))})});
}

Standardized Standardize(const Op& op, Builder& b, Value* x, const std::vector<int64_t>& axes) {
  if (axes.empty()) throw Unsupported("it has no axis to normalize");
  Value* centred = b.Sub(x, b.Reduce("ReduceMean", x, axes, true));
  Value* factor = Factor(op, b, b.Reduce("ReduceMean", b.Mul(centred, centred), axes, true));
  return {b.Mul(centred, factor), factor, axes};
}

Value* Upstream(const Op& op) { return op.Input(op.IsTensor("y_grad") ? "y_grad" : "out_grad"); }

// The gradients for x, the scale and the bias. `others` are the axes along which the last two do not vary.
Values WithParameters(const Op& op, Builder& b, Value* for_x, Value* standard,
                      const std::vector<int64_t>& others) {
  op.Ignore({"bias"});  // No gradient depends on it.
  const auto sum = [&](Value* terms) { return b.AsVector(b.Reduce("ReduceSum", terms, others, false)); };
  return {for_x, sum(b.Mul(Upstream(op), standard)), sum(Upstream(op))};
}

Values LayerNorm(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  Value* g = Upstream(op);
  const int64_t axis = x->Axis(op.Int("begin_norm_axis"));
  const Standardized standard = Standardize(op, b, x, Indices(axis, x->rank()));
  if (Value* scale = op.OptionalInput("scale"))
    g = b.Mul(g, b.Reshape(b.Cast(scale, x->dtype()), b.ShapeOf(x, axis, kToEnd)));
  return WithParameters(op, b, standard.Back(b, g), standard.values, Indices(0, axis));
}

std::vector<int64_t> AllButChannels(const Op& op, const Value* x) {
  std::vector<int64_t> axes = Indices(0, x->rank());
  std::erase(axes, x->Axis(IsChannelsLast(op) ? -1 : 1));
  return axes;
}

// g times the scale of its channel.
Value* Scaled(const Op& op, Builder& b, Value* g) {
  return op.IsTensor("scale") ? b.Mul(g, PerChannel(op, b, b.Cast(op.Input("scale"), g->dtype()), g)) : g;
}

Values PerChannelGradients(const Op& op, Builder& b, const Standardized& standard) {
  return WithParameters(op, b, standard.Back(b, Scaled(op, b, Upstream(op))), standard.values,
                        AllButChannels(op, standard.values));
}

Values InstanceNorm(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  op.Ignore({"momentum"});  // Paddle's Python saves it, and its kernel has none.
  if (IsChannelsLast(op)) throw Unsupported("its channels must be on axis 1");
  return PerChannelGradients(op, b, Standardize(op, b, x, Indices(2, x->rank())));
}

Standardized StandardizeBatch(const Op& op, Builder& b) {
  op.Ignore({"momentum", "trainable_statistics"});  // The gradient's kernel has no use for them.
  op.Ignore({"mean", "variance"});                  // Unless they are used below.
  Value* x = op.Input("x");
  const bool is_frozen = op.Bool("is_test");
  if (!op.Bool("use_global_stats") && !is_frozen) return Standardize(op, b, x, AllButChannels(op, x));
  const auto stored = [&](std::string_view name) {
    return PerChannel(op, b, b.Cast(op.Input(name), x->dtype()), x);
  };
  Value* factor = Factor(op, b, stored("variance"));
  return {b.Mul(b.Sub(x, stored("mean")), factor), factor, {}};
}

Values BatchNorm(const Op& op, Builder& b) { return PerChannelGradients(op, b, StandardizeBatch(op, b)); }

Values GroupNorm(const Op& op, Builder& b) {
  op.Ignore({"y"});  // It follows from x.
  Value* x = op.Input("x");
  const int64_t groups = op.Int("groups");
  if (groups <= 0) throw MalformedGraph("its number of groups is not positive");
  const int64_t channels = x->Axis(IsChannelsLast(op) ? -1 : 1);
  Value* shape = b.Concat({b.ShapeOf(x, 0, channels), b.Ints({groups}), b.Div(b.Length(x, channels), groups),
                           b.ShapeOf(x, channels + 1, kToEnd)});
  std::vector<int64_t> axes = Indices(1, x->rank() + 1);
  std::erase(axes, channels);
  const Standardized standard = Standardize(op, b, ReshapeExactly(b, x, shape), axes);
  Value* for_x = standard.Back(b, ReshapeExactly(b, Scaled(op, b, Upstream(op)), shape));
  return WithParameters(op, b, ShapedLike(b, for_x, x), ShapedLike(b, standard.values, x),
                        AllButChannels(op, x));
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"batch_norm_grad", BatchNorm},
    {"group_norm_grad", GroupNorm},
    {"instance_norm_grad", InstanceNorm},
    {"layer_norm_grad", LayerNorm},
});

}  // namespace

Lowerings NormalizationGradientLowerings() { return kLowerings; }

}  // namespace p2o
