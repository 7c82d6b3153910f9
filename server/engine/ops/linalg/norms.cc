#include <cmath>

#include "engine/ops/linalg/families.h"
#include "engine/ops/reshaping.h"

namespace p2o {
namespace {

std::vector<int64_t> AllAxes(const Value* x) { return Indices(0, x->rank()); }

// With no axes, each element is a vector of its own.
Value* Norm(Builder& b, Value* x, double order, const std::vector<int64_t>& axes, bool keep_dims) {
  const auto reduce = [&](std::string_view op, Value* terms) { return b.Reduce(op, terms, axes, keep_dims); };
  if (order == 0) return reduce("ReduceSum", b.Cast(b.Not(b.Equal(x, 0)), x->dtype()));
  if (!axes.empty() && (order == 1 || order == 2)) return reduce(order == 1 ? "ReduceL1" : "ReduceL2", x);
  Value* sizes = b.Emit("Abs", {x});
  if (axes.empty()) return sizes;
  // Paddle holds the order as a float, and so its reciprocal.
  Value* norm = std::isinf(order)
                    ? reduce(order > 0 ? "ReduceMax" : "ReduceMin", sizes)
                    : b.Pow(reduce("ReduceSum", b.Pow(sizes, order)), 1 / static_cast<float>(order));
  const auto is_filled = [&](int64_t axis) { return x->dim(axis).is_number() && x->dim(axis) != 0; };
  if ((order > 0 && !std::isinf(order)) || std::ranges::all_of(axes, is_filled)) return norm;
  // Every norm of nothing is 0, where these formulas give an infinity.
  return b.Where(b.Equal(b.Emit("Size", {x}), 0), 0, norm);
}

Value* SumOfSquares(Builder& b, Value* x, const std::vector<int64_t>& axes) {
  return b.Reduce("ReduceSum", b.Mul(x, x), axes, true);
}

// `x`, scaled down wherever its norm exceeds `limit`.
Value* Limited(Builder& b, Value* x, Value* norm, double limit) {
  return b.Mul(x, b.Where(b.Greater(norm, limit), b.Div(limit, norm), 1));
}

Values PNorm(const Op& op, Builder& b) {
  op.Ignore({"epsilon"});  // Only the gradient uses it.
  Value* x = op.Input("x");
  const int64_t axis = op.Int("axis");
  const bool is_whole = op.Bool("asvector") || x->rank() == 0;
  return Norm(b, x, op.Float("porder"), is_whole ? AllAxes(x) : std::vector{axis}, op.Bool("keepdim"));
}

Values FrobeniusNorm(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  const std::vector<int64_t> axes = op.Ints("axis");
  return Norm(b, x, 2, op.Bool("reduce_all") || axes.empty() ? AllAxes(x) : axes, op.Bool("keep_dim"));
}

Values L1Norm(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  return Norm(b, x, 1, AllAxes(x), false);
}

Values SquaredL2Norm(const Op& op, Builder& b) { return SumOfSquares(b, b.AsVector(op.Input("x")), {0}); }

Values Distance(const Op& op, Builder& b) {
  Value* difference = b.Sub(op.Input("x"), op.Input("y"));
  return Norm(b, difference, op.Float("p"), AllAxes(difference), false);
}

Values Normalize(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  Value* norm = b.Emit("Sqrt", {b.Add(SumOfSquares(b, x, {op.Int("axis")}), op.Float("epsilon"))});
  return b.Div(x, norm);
}

Values Renorm(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  std::vector<int64_t> others = AllAxes(x);
  std::erase(others, x->Axis(op.Int("axis")));
  const double order = op.Float("p");
  Value* powers = b.Reduce("ReduceSum", b.Pow(b.Emit("Abs", {x}), order), others, true);
  return Limited(b, x, b.Pow(powers, 1 / order), op.Float("max_norm"));
}

Values ClipByNorm(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  return Limited(b, x, Norm(b, x, 2, AllAxes(x), false), op.Float("max_norm"));
}

// In these two, `y` has a row for each row of `x`, or one for all.
Values CosineSimilarity(const Op& op, Builder& b) {
  Value* x = AsMatrix(b, op.Input("x"), 1);
  Value* y = AsMatrix(b, op.Input("y"), 1);
  Value* x_norm = Norm(b, x, 2, {1}, true);
  Value* y_norm = Norm(b, y, 2, {1}, true);
  return {b.Div(b.Reduce("ReduceSum", b.Mul(x, y), {1}, true), b.Mul(x_norm, y_norm)), x_norm, y_norm};
}

Values SquaredDistance(const Op& op, Builder& b) {
  Value* difference = b.Sub(AsMatrix(b, op.Input("x"), 1), AsMatrix(b, op.Input("y"), 1));
  return {SumOfSquares(b, difference, {1}), difference};
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"clip_by_norm", ClipByNorm},
    {"dist", Distance},
    {"frobenius_norm", FrobeniusNorm},
    {"l1_norm", L1Norm},
    {"legacy.cos_sim", CosineSimilarity},
    {"legacy.squared_l2_distance", SquaredDistance},
    {"norm", Normalize},
    {"p_norm", PNorm},
    {"renorm", Renorm},
    {"squared_l2_norm", SquaredL2Norm},
});

}  // namespace

Lowerings NormLowerings() { return kLowerings; }

}  // namespace p2o
