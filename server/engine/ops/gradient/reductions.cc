// Gradients of the operators that combine the elements along some axes.

#include <cmath>

#include "engine/ops/gradient/chain_rule.h"
#include "engine/ops/gradient/families.h"
#include "engine/ops/math/lines.h"
#include "engine/ops/reshaping.h"

namespace p2o {
namespace {

// A reduction of x. Its result and that result's gradient keep their axes here, so that they broadcast.
class Reduced {
 public:
  Reduced(const Op& op, Builder& b, Value* x, bool is_whole) : op_(op), b_(b), x_(x), axes_(op.Ints("axis")) {
    // The ranks tell whether axes were kept, and the operands their types.
    op.Ignore({"keepdim", "keep_dim", "dtype", "in_dtype", "out_dtype"});
    if (op.Bool("reduce_all", false) || is_whole || axes_.empty() || x->rank() == 0)
      axes_ = Indices(0, x->rank());
    for (int64_t& axis : axes_) axis = x->Axis(axis);
  }
  Reduced(const Op& op, Builder& b) : Reduced(op, b, op.Input("x"), false) {}

  Value* x() const { return x_; }
  Value* out() const { return WithAxes(op_.Input("out")); }
  Value* g() const { return WithAxes(op_.Input("out_grad")); }
  Value* Sum(Value* terms) const { return b_.Reduce("ReduceSum", terms, axes_, true); }
  Value* Count() const {
    Value* count = b_.Int(1);
    for (const int64_t axis : axes_) count = b_.Mul(count, b_.AsScalar(b_.Length(x_, axis)));
    return b_.Cast(count, x_->dtype());
  }

 private:
  Value* WithAxes(Value* result) const {
    result = b_.Cast(result, x_->dtype());
    if (std::ssize(axes_) == x_->rank()) return b_.AsScalar(result);
    return result->rank() == x_->rank() ? result : b_.Unsqueeze(result, axes_);
  }

  const Op& op_;
  Builder& b_;
  Value* x_;
  std::vector<int64_t> axes_;
};

Values Sum(const Op& op, Builder& b) {
  const Reduced r(op, b);
  return b.Expand(r.g(), b.ShapeOf(r.x()));
}

Values Mean(const Op& op, Builder& b) {
  const Reduced r(op, b);
  return b.Expand(b.Div(r.g(), r.Count()), b.ShapeOf(r.x()));
}

Values Product(const Op& op, Builder& b) {
  const Reduced r(op, b);
  return b.Div(b.Mul(r.g(), r.out()), r.x());
}

// Ties share the gradient. In max and min, each used to get all of it.
Values Extreme(const Op& op, Builder& b) {
  const Reduced r(op, b);
  Value* hits = b.Cast(b.Equal(r.x(), r.out()), r.x()->dtype());
  return b.Mul(hits, op.Bool("has_old_kinks", false) ? r.g() : b.Div(r.g(), r.Sum(hits)));
}

Values LogSumExp(const Op& op, Builder& b) {
  const Reduced r(op, b);
  return b.Mul(r.g(), b.Emit("Exp", {b.Sub(r.x(), r.out())}));
}

Value* NormGradient(Builder& b, const Reduced& r, double order, double epsilon) {
  Value* x = r.x();
  Value* norm = r.out();
  Value* g = r.g();
  if (order == 0) return ZerosLike(b, x);
  if (order == 2) return b.Mul(x, b.Div(g, b.Add(norm, epsilon)));
  Value* sizes = b.Emit("Abs", {x});
  Value* weights = std::isinf(order) ? b.Cast(b.Equal(sizes, norm), x->dtype())
                                     : b.Div(b.Pow(sizes, order - 1), b.Add(b.Pow(norm, order - 1), epsilon));
  return b.Mul(b.Mul(weights, g), b.Emit("Sign", {x}));
}

// Where a kernel has none of its own.
constexpr double kEpsilon = 1e-12F;

Values PNorm(const Op& op, Builder& b) {
  return NormGradient(b, {op, b, op.Input("x"), op.Bool("asvector", false)}, op.Float("porder"),
                      op.Float("epsilon"));
}

Values FrobeniusNorm(const Op& op, Builder& b) { return NormGradient(b, {op, b}, 2, kEpsilon); }

Values Distance(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  Value* y = op.Input("y");
  Value* g = NormGradient(b, {op, b, b.Sub(x, y), true}, op.Float("p"), kEpsilon);
  return {SummedLike(b, g, x), b.Neg(SummedLike(b, g, y))};
}

Values RunningSum(const Op& op, Builder& b) {
  const bool flattens = op.Bool("flatten");
  const int64_t axis = op.Int("axis");
  const Attributes attributes = {{"exclusive", op.Bool("exclusive")}, {"reverse", !op.Bool("reverse")}};
  Value* sums = AlongAxis(b, op.Input("out_grad"), flattens ? 0 : axis, [&](Value* g, int64_t along) {
                  return b.Emit("CumSum", {g, b.Int(along)}, attributes);
                }).front();
  op.Ignore({"x"});  // It has only a shape to give.
  return flattens ? ShapedLike(b, sums, op.Input("x")) : sums;
}

// An element's gradient is the product before it, times s[i] = g[i] + x[i + 1] * s[i + 1]. Nothing is
// divided, so a 0 needs no case of its own.
Values RunningProduct(const Op& op, Builder& b) {
  if (op.Bool("exclusive", false) || op.Bool("reverse", false))
    throw Unsupported("an exclusive or reversed product is not supported");
  Value* x = op.Input("x");
  const int64_t axis = x->Axis(op.Int("dim"));
  const auto flipped = [&](Value* v) { return b.Slice(v, {axis}, {-1}, {kToFront}, {-1}); };
  const auto delayed = [&](Value* v) {
    Value* ones = b.Full(b.ShapeOf(b.Slice(v, {axis}, {0}, {1})), 1, v->dtype());
    return b.Concat({ones, b.Slice(v, {axis}, {0}, {-1})}, axis);
  };
  const Values sums =
      Scan(b, {delayed(flipped(x)), flipped(op.Input("out_grad"))}, axis,
           [&](const Values& earlier, const Values& later) -> Values {
             return {b.Mul(earlier[0], later[0]), b.Add(later[1], b.Mul(later[0], earlier[1]))};
           });
  return b.Mul(delayed(op.Input("out")), flipped(sums[1]));
}

// The first of a group's largest elements takes the gradient.
Values Maxout(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  Value* out = op.Input("out");
  const int64_t axis = x->Axis(op.Int("axis"));
  Value* shape =
      b.Concat({b.ShapeOf(out, 0, axis + 1), b.Ints({op.Int("groups")}), b.ShapeOf(x, axis + 1, kToEnd)});
  Value* hits = b.Equal(ReshapeExactly(b, x, shape), b.Unsqueeze(out, {axis + 1}));
  Value* turns = b.Emit("CumSum", {b.Cast(hits, DType::kInt32), b.Int(axis + 1)});
  Value* g = b.Unsqueeze(op.Input("out_grad"), {axis + 1});
  return ShapedLike(b, b.Where(b.And(hits, b.Equal(turns, 1)), g, 0), x);
}

Value* SumAlongAxis(const Op& op, Builder& b, Value* terms) {
  const int64_t axis = op.Int("axis");
  return terms->rank() == 0 ? terms : b.Reduce("ReduceSum", terms, {axis}, true);
}

Values Softmax(const Op& op, Builder& b) {
  op.Choice("data_format", {"AnyLayout", "NCHW"});  // For another, Paddle first moves the channels.
  Value* y = op.Input("out");
  Value* g = op.Input("out_grad");
  return b.Mul(b.Sub(g, SumAlongAxis(op, b, b.Mul(g, y))), y);
}

Values LogSoftmax(const Op& op, Builder& b) {
  Value* g = op.Input("out_grad");
  return b.Sub(g, b.Mul(b.Emit("Exp", {op.Input("out")}), SumAlongAxis(op, b, g)));
}

// Of x / |x|.
Values Normalize(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  Value* g = op.Input("out_grad");
  Value* square = b.Add(SumAlongAxis(op, b, b.Mul(x, x)), op.Float("epsilon"));
  Value* along_x = b.Mul(x, b.Div(SumAlongAxis(op, b, b.Mul(x, g)), square));
  return b.Div(b.Sub(g, along_x), b.Emit("Sqrt", {square}));
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"amax_grad", Extreme},
    {"amin_grad", Extreme},
    {"cumprod_grad", RunningProduct},
    {"cumsum_grad", RunningSum},
    {"dist_grad", Distance},
    {"frobenius_norm_grad", FrobeniusNorm},
    {"legacy.norm_grad", Normalize},
    {"log_softmax_grad", LogSoftmax},
    {"logsumexp_grad", LogSumExp},
    {"max_grad", Extreme},
    {"maxout_grad", Maxout},
    {"mean_all_grad", Mean},
    {"mean_grad", Mean},
    {"min_grad", Extreme},
    {"p_norm_grad", PNorm},
    {"prod_grad", Product},
    {"softmax_grad", Softmax},
    {"sum_grad", Sum},
});

}  // namespace

Lowerings ReductionGradientLowerings() { return kLowerings; }

}  // namespace p2o
