#include "engine/ops/linalg/families.h"
#include "engine/ops/linalg/matrices.h"

namespace p2o {
namespace {

// Reads only the lower triangle. Where Paddle stops at a matrix that is not positive definite, this gives
// NaN.
Value* LowerFactor(Builder& b, Value* x) {
  Value* columns = PositionsAlong(b, x, -1);
  const auto eliminate = [&](Value* k, const Values& carried) -> LoopStep {
    Value* a = carried[0];
    Value* column = MatrixColumn(b, a, k);
    column = b.Div(column, b.Emit("Sqrt", {MatrixRow(b, column, k)}));
    Value* remainder = b.Sub(a, b.Mul(column, Transposed(b, column)));
    return {.carried = b.Where(b.Greater(columns, k), remainder, b.Where(b.Equal(columns, k), column, a))};
  };
  return KeepTriangle(b, b.Loop(b.Length(x, -1), nullptr, x, eliminate)[0], Triangle::kLower);
}

Values Cholesky(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  return op.Bool("upper") ? Transposed(b, LowerFactor(b, Transposed(b, x))) : LowerFactor(b, x);
}

// `y` is the factor, and `x` the right-hand side.
Values CholeskySolve(const Op& op, Builder& b) {
  Value* lower = op.Input("y");
  Value* upper = Transposed(b, lower);
  if (op.Bool("upper")) std::swap(lower, upper);
  return SolveTriangular(b, upper, SolveTriangular(b, lower, op.Input("x"), Triangle::kLower),
                         Triangle::kUpper);
}

Values TriangularSolve(const Op& op, Builder& b) {
  Value* a = op.Input("x");
  const bool transpose = op.Bool("transpose");
  return SolveTriangular(b, transpose ? Transposed(b, a) : a, op.Input("y"),
                         op.Bool("upper") != transpose ? Triangle::kUpper : Triangle::kLower,
                         op.Bool("unitriangular") ? Diagonal::kOnes : Diagonal::kStored);
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"cholesky", Cholesky},
    {"cholesky_solve", CholeskySolve},
    {"triangular_solve", TriangularSolve},
});

}  // namespace

Lowerings CholeskyLowerings() { return kLowerings; }

}  // namespace p2o
