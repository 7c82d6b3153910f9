#include "engine/ops/linalg/families.h"
#include "engine/ops/linalg/matrices.h"
#include "engine/ops/network/post_operations.h"
#include "engine/ops/reshaping.h"

namespace p2o {
namespace {

Value* Product(Builder& b, Value* x, Value* y) { return b.Emit("MatMul", {x, y}); }

// A vector is not transposed.
Value* Oriented(Builder& b, Value* x, bool transpose) {
  return transpose && x->rank() > 1 ? Transposed(b, x) : x;
}

// oneDNN's kernel can split an operand into attention heads, and merge those of the result.
Value* SplitIntoHeads(const Op& op, Builder& b, Value* x, std::string_view shape, std::string_view order) {
  if (!UsesOneDnn(op) || op.Ints(shape).empty()) return x;
  return b.Transpose(b.Reshape(x, op.Ints(shape)), op.Ints(order));
}

Value* Left(const Op& op, Builder& b) {
  return SplitIntoHeads(op, b, op.Input("x"), "fused_reshape_X", "fused_transpose_X");
}

Value* Right(const Op& op, Builder& b) {
  return SplitIntoHeads(op, b, op.Input("y"), "fused_reshape_Y", "fused_transpose_Y");
}

// It also adds a residual, before the usual post-operations.
Value* Finished(const Op& op, Builder& b, Value* product) {
  if (!UsesOneDnn(op)) return product;
  if (Value* residual = op.OptionalInput("residual_data")) product = b.Add(product, residual);
  product = PostOperations(op, b, product);
  if (op.Ints("fused_reshape_Out").empty()) return product;
  return b.Reshape(b.Transpose(product, op.Ints("fused_transpose_Out")), op.Ints("fused_reshape_Out"));
}

Values Matmul(const Op& op, Builder& b) {
  Value* x = Oriented(b, Left(op, b), op.Bool("transpose_x", false));
  Value* y = Oriented(b, Right(op, b), op.Bool("transpose_y", false));
  return Finished(op, b, b.Mul(Product(b, x, y), op.Float("factor", 1)));
}

// A vector is a row on the left and a column on the right. Before Paddle 3 it is transposed like any matrix.
Values OldMatmul(const Op& op, Builder& b) {
  const bool transposes_vectors = op.Bool("transposes_vectors", false);
  const auto oriented = [&](Value* x, bool transpose, int64_t added_axis) {
    const bool turns = transposes_vectors && transpose && x->rank() == 1 && x->dim(0) != 1;
    return turns ? b.Unsqueeze(x, {added_axis}) : Oriented(b, x, transpose);
  };
  Value* x = oriented(Left(op, b), op.Bool("transpose_x"), 1);
  Value* y = oriented(Right(op, b), op.Bool("transpose_y"), 0);
  Value* product = Finished(op, b, b.Mul(Product(b, x, y), op.Float("alpha")));
  return product->rank() == 0 && op.DeclaredType().shape == Shape{1} ? b.AsVector(product) : product;
}

Values MatrixByVector(const Op& op, Builder& b) { return Product(b, op.Input("x"), op.Input("vec")); }

Values Linear(const Op& op, Builder& b) {
  Value* weight = Oriented(b, op.Input("weight"), op.Bool("transpose_weight", false));
  return b.Add(Product(b, op.Input("input"), weight), op.Input("bias"));
}

// Both operands are flattened to matrices, and the product gets their outer axes back.
Values FlattenedMatmul(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  Value* y = op.Input("y");
  const int64_t x_axis = op.Int("x_num_col_dims");
  const int64_t y_axis = op.Int("y_num_col_dims");
  Value* product = Product(b, MergeAxes(b, x, x->Axis(x_axis), x->rank()), AsMatrix(b, y, y_axis));
  if (y->rank() == y_axis + 1) return product;
  return b.Reshape(product, b.Concat({b.ShapeOf(x, 0, x_axis), b.ShapeOf(y, y_axis, kToEnd)}));
}

// What Paddle's optimiser makes of a product, a bias and an activation.
Values FullyConnected(const Op& op, Builder& b) {
  Value* x = op.Input("input");
  Value* weight = op.Input("w");
  if (op.Bool("padding_weights", false)) weight = b.Slice(weight, {0, 1}, {0, 0}, {-4, -4});
  Value* y = Product(b, MergeAxes(b, x, x->Axis(op.Int("in_num_col_dims")), x->rank()), weight);
  if (Value* bias = op.OptionalInput("bias")) y = b.Add(y, b.AsVector(bias));
  if (UsesOneDnn(op) && op.Bool("fuse_residual_connection", false)) y = b.Add(y, op.Input("residual_data"));
  if (op.Choice("activation_type", {"", "relu"}) == "relu") y = b.Emit("Relu", {y});
  return UsesOneDnn(op) ? PostOperations(op, b, y) : y;
}

// As in BLAS, beta = 0 hides even a NaN.
Values AddProduct(const Op& op, Builder& b) {
  Value* input = op.Input("input");
  Value* product = b.Mul(Product(b, op.Input("x"), op.Input("y")), op.Float("alpha"));
  const double beta = op.Float("beta");
  return beta == 0 ? product : b.Add(product, b.Mul(input, beta));
}

Values MultiDot(const Op& op, Builder& b) {
  const Values factors = op.Inputs("x");
  Value* product = factors.at(0);
  for (Value* factor : std::span(factors).subspan(1)) product = Product(b, product, factor);
  return product->rank() == 0 && op.DeclaredType().shape == Shape{1} ? b.AsVector(product) : product;
}

// Up to Paddle 2.4 the summed axis stayed.
Values Dot(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  const bool keeps_axis = std::ssize(op.DeclaredType().shape.value_or(Shape())) == x->rank();
  return b.Reduce("ReduceSum", b.Mul(x, op.Input("y")), {-1}, keeps_axis);
}

// Result k of a sample is x' weight[k] y.
Values Bilinear(const Op& op, Builder& b) {
  Value* terms = b.Mul(Product(b, op.Input("x"), op.Input("weight")), op.Input("y"));
  Value* result = Transposed(b, b.Reduce("ReduceSum", terms, {-1}, false));
  Value* bias = op.OptionalInput("bias");
  return bias ? b.Add(result, bias) : result;
}

// Each axis of `x` is followed by the same axis of `y`, and the two then merge.
Values Kronecker(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  Value* y = op.Input("y");
  if (x->rank() == 0 || y->rank() == 0) return b.Mul(x, y);
  const int64_t rank = std::max(x->rank(), y->rank());
  x = b.Unsqueeze(x, Indices(0, rank - x->rank()));
  y = b.Unsqueeze(y, Indices(0, rank - y->rank()));
  std::vector<int64_t> even;
  std::vector<int64_t> odd;
  for (int64_t axis = 0; axis < rank; ++axis) {
    even.push_back(2 * axis);
    odd.push_back(2 * axis + 1);
  }
  Value* shape = b.Mul(b.ShapeOf(x), b.ShapeOf(y));
  // Reshape would read a length of 0 as "keep".
  if (x->fixed_size() == 0 || y->fixed_size() == 0) return b.Full(shape, 0, x->dtype());
  return b.Reshape(b.Mul(b.Unsqueeze(x, odd), b.Unsqueeze(y, even)), shape);
}

Value* CrossAlong(Builder& b, Value* x, Value* y, int64_t axis) {
  const auto next = [&](Value* vectors) { return b.Gather(vectors, b.Ints({1, 2, 0}), axis); };
  return next(b.Sub(b.Mul(x, next(y)), b.Mul(next(x), y)));
}

// Paddle takes the first axis of length 3, which may be a batch that happens to hold three samples.
Value* CrossAlongFirst(Builder& b, Value* x, Value* y, std::span<const int64_t> axes) {
  const auto here = [&] { return CrossAlong(b, x, y, axes.front()); };
  if (axes.size() == 1) return here();
  return b.If(b.Equal(b.Length(x, axes.front()), 3), here,
              [&] { return CrossAlongFirst(b, x, y, axes.subspan(1)); })[0];
}

Values Cross(const Op& op, Builder& b) {
  constexpr int64_t kNoAxis = 9;
  Value* x = op.Input("x");
  Value* y = op.Input("y");
  if (op.Int("axis") != kNoAxis) return CrossAlong(b, x, y, op.Int("axis"));
  std::vector<int64_t> axes = Indices(0, x->rank());
  std::erase_if(axes, [&](int64_t axis) { return x->dim(axis).is_number() && x->dim(axis) != 3; });
  if (axes.empty()) throw MalformedGraph(Format("{} has no axis of length 3", ToString(x->type)));
  return CrossAlongFirst(b, x, y, axes);
}

// The flow of solution procedure: the mean product of each pair of channels.
Values ChannelProducts(const Op& op, Builder& b) {
  Value* x = MergeAxes(b, op.Input("x"), 2, 4);
  Value* y = MergeAxes(b, op.Input("y"), 2, 4);
  return b.Div(Product(b, x, Transposed(b, y)), b.Cast(b.Length(x, 2), x->dtype()));
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"addmm", AddProduct},
    {"baddbmm", AddProduct},
    {"bilinear", Bilinear},
    {"bmm", Matmul},
    {"cross", Cross},
    {"dot", Dot},
    {"fc", FullyConnected},
    {"kron", Kronecker},
    {"legacy.fsp", ChannelProducts},
    {"legacy.fused_matmul", Matmul},
    {"legacy_matmul", OldMatmul},
    {"linear_v2", Linear},
    {"matmul", Matmul},
    {"matmul_with_flatten", FlattenedMatmul},
    {"multi_dot", MultiDot},
    {"mv", MatrixByVector},
});

}  // namespace

Lowerings MatrixProductLowerings() { return kLowerings; }

}  // namespace p2o
