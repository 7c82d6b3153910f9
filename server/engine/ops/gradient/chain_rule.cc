#include "engine/ops/gradient/chain_rule.h"

#include <algorithm>

#include "engine/ops/reshaping.h"

namespace p2o {
namespace {

// Paddle 1 also lists gradients that nothing computes.
Value* Either(const Op& op, std::initializer_list<std::string_view> names) {
  const auto* name = std::ranges::find_if(names, [&](std::string_view each) { return op.IsTensor(each); });
  return name == names.end() ? nullptr : op.InputsOrNull(*name).at(0);
}

}  // namespace

HigherOrder SecondOrder(const Op& op) {
  return {.g = Either(op, {"grad_out", "fwd_grad_out"}),
          .ggx = Either(op, {"grad_x_grad"}),
          .ggy = Either(op, {"grad_y_grad"})};
}

HigherOrder ThirdOrder(const Op& op) {
  return {.g = Either(op, {"grad_out", "fwd_grad_out", "grad_out_forward"}),
          .ggx = Either(op, {"grad_grad_x", "fwd_grad_grad_x", "grad_x_grad_forward"}),
          .ggy = Either(op, {"grad_grad_y", "fwd_grad_grad_y"}),
          .of_x = Either(op, {"grad_x_grad", "grad_out_grad", "grad_out_new_grad"}),
          .of_y = Either(op, {"grad_y_grad"}),
          .of_g = Either(op, {"grad_grad_out_grad", "grad_out_grad_grad"})};
}

Value* SumOfTerms(Builder& b, std::initializer_list<Value*> terms, Value* like) {
  Value* sum = nullptr;
  for (Value* term : terms) {
    if (term) sum = sum ? b.Add(sum, term) : term;
  }
  return sum || !like ? sum : ZerosLike(b, like);
}

Value* ZerosLike(Builder& b, Value* x) { return b.Full(b.ShapeOf(x), 0, x->dtype()); }

Value* ShapedLike(Builder& b, Value* x, Value* like) {
  if (x->shape() == like->shape()) return x;
  return like->rank() == 0 ? b.AsScalar(x) : ReshapeExactly(b, x, b.ShapeOf(like));
}

Value* SumOfCopies(Builder& b, Value* g, int64_t axis, Value* copies, Value* length) {
  Value* shape = b.Concat({b.ShapeOf(g, 0, axis), copies, length, b.ShapeOf(g, axis + 1, kToEnd)});
  return b.Reduce("ReduceSum", ReshapeExactly(b, g, shape), {axis}, false);
}

Value* SummedLike(Builder& b, Value* g, Value* operand) {
  g = b.Reduce("ReduceSum", g, Indices(0, g->rank() - operand->rank()), false);
  g = WithRank(b, g, operand->rank());
  for (int64_t axis = 0; axis < g->rank(); ++axis) {
    const Dim length = operand->dim(axis);
    if (length == g->dim(axis) || g->dim(axis) == 1) continue;
    if (length == 1) {
      g = b.Reduce("ReduceSum", g, {axis}, true);
    } else if (!length.is_number()) {
      Value* own = b.Length(operand, axis);
      g = SumOfCopies(b, g, axis, b.Where(b.Equal(own, 1), b.Length(g, axis), 1), own);
    }
  }
  return g;
}

Broadcasting::Broadcasting(const Op& op, Builder& b, const Value* result) : b_(b), axis_(op.Int("axis", -1)) {
  if (!result) throw MalformedGraph("the gradient of its result is missing");
  if (axis_ < -1) throw Unsupported(Format("axis = {} is not supported", axis_));
  rank_ = result->rank();
  dtype_ = result->dtype();
}

Value* Broadcasting::Aligned(Value* operand) const {
  if (!operand) return nullptr;
  operand = b_.Cast(operand, dtype_);
  if (axis_ == -1 || operand->rank() >= rank_) return operand;
  const int64_t rank = rank_ - NormalizeAxis(axis_, rank_);
  // Paddle drops trailing axes of length 1 that do not fit.
  return operand->rank() > rank ? b_.Squeeze(operand, Indices(rank, operand->rank()))
                                : b_.Unsqueeze(operand, Indices(operand->rank(), rank));
}

Value* Broadcasting::Undone(Value* g, Value* operand) const {
  g = SummedLike(b_, g, Aligned(operand));
  return b_.Cast(g->rank() == operand->rank() ? g : ShapedLike(b_, g, operand), operand->dtype());
}

}  // namespace p2o
