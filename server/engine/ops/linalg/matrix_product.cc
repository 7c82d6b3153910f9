#include "engine/ops/linalg/families.h"
#include "engine/ops/reshaping.h"

namespace p2o {
namespace {

// A vector is not transposed.
Value* Oriented(Builder& b, Value* x, bool transpose) {
  return transpose && x->rank() > 1 ? b.MoveAxis(x, -1, -2) : x;
}

Values Matmul(const Op& op, Builder& b) {
  Value* product = b.Emit("MatMul", {Oriented(b, op.Input("x"), op.Bool("transpose_x")),
                                     Oriented(b, op.Input("y"), op.Bool("transpose_y"))});
  return b.Mul(product, op.Float("alpha", 1));
}

Values Linear(const Op& op, Builder& b) {
  Value* weight = Oriented(b, op.Input("weight"), op.Bool("transpose_weight", false));
  return b.Add(b.Emit("MatMul", {op.Input("input"), weight}), op.Input("bias"));
}

// Both operands are flattened to matrices, and the product gets their outer axes back.
Values Mul(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  Value* y = op.Input("y");
  const int64_t x_axis = op.Int("x_num_col_dims");
  const int64_t y_axis = op.Int("y_num_col_dims");
  Value* product = b.Emit("MatMul", {MergeAxes(b, x, x->Axis(x_axis), x->rank()), AsMatrix(b, y, y_axis)});
  if (y->rank() == y_axis + 1) return product;
  return b.Reshape(product, b.Concat({b.ShapeOf(x, 0, x_axis), b.ShapeOf(y, y_axis, kToEnd)}));
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"legacy.mul", Mul},
    {"linear_v2", Linear},
    {"matmul", Matmul},
});

}  // namespace

Lowerings MatrixProductLowerings() { return kLowerings; }

}  // namespace p2o
