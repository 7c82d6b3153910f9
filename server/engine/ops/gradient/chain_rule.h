#pragma once

// What the gradient operators share.
//
// X_grad maps g, the gradient of X's result, to those of its operands. X_double_grad is in turn the gradient
// operator of X_grad, and X_triple_grad that of X_double_grad. In these two an absent gradient means zeros,
// and is null here.

#include <initializer_list>
#include <string_view>

#include "engine/ops/op.h"

namespace p2o {

// What the operator one order lower was given, and the gradients of its results. Paddle's names for these
// differ from one operator to the next.
struct HigherOrder {
  Value* g = nullptr;
  Value* ggx = nullptr;  // The gradients of X_grad's results.
  Value* ggy = nullptr;
  Value* of_x = nullptr;  // Those of X_double_grad's results: for x, for y and for g.
  Value* of_y = nullptr;
  Value* of_g = nullptr;
};

HigherOrder SecondOrder(const Op& op);
HigherOrder ThirdOrder(const Op& op);

// The sum of the terms that are not null, or else zeros in the shape of `like`.
Value* SumOfTerms(Builder& b, std::initializer_list<Value*> terms, Value* like);

Value* ZerosLike(Builder& b, Value* x);

// `x` with the shape of `like`, which has as many elements.
Value* ShapedLike(Builder& b, Value* x, Value* like);

// Undoes a broadcast of `operand` by summing. Whether a dynamic axis was broadcast, only the run can tell.
Value* SummedLike(Builder& b, Value* g, Value* operand);

// Sums `g` along an axis that holds `copies` runs of `length` elements. Both are 1-D.
Value* SumOfCopies(Builder& b, Value* g, int64_t axis, Value* copies, Value* length);

// An elementwise operator's broadcasting up to the rank of its result, with an old operator's `axis`.
class Broadcasting {
 public:
  Broadcasting(const Op& op, Builder& b, const Value* result);

  // An operand, or its gradient, ready for NumPy's broadcasting. Null stays null.
  Value* Aligned(Value* operand) const;
  // The gradient of `operand`, from one in the result's shape.
  Value* Undone(Value* g, Value* operand) const;

 private:
  Builder& b_;
  int64_t axis_;
  int64_t rank_ = 0;
  DType dtype_ = DType::kUndefined;
};

}  // namespace p2o
