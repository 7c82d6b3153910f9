#include "engine/ops/linalg/matrices.h"

#include "engine/base/error.h"

namespace p2o {

Value* Transposed(Builder& b, Value* x) { return b.MoveAxis(x, -1, -2); }

Value* PositionsAlong(Builder& b, Value* x, int64_t axis) {
  return b.Unsqueeze(b.Iota(b.Length(x, axis)), Indices(1, x->rank() - x->Axis(axis)));
}

Value* MatrixRow(Builder& b, Value* x, Value* index) { return b.Gather(x, b.AsVector(index), -2); }

Value* MatrixColumn(Builder& b, Value* x, Value* index) { return b.Gather(x, b.AsVector(index), -1); }

Value* DiagonalLength(Builder& b, Value* x) { return b.Min(b.Length(x, -2), b.Length(x, -1)); }

Value* IdentityMatrix(Builder& b, Value* like, Value* height, Value* width) {
  Value* is_diagonal = b.Equal(b.Unsqueeze(b.Iota(height), {1}), b.Iota(width));
  return InBatchOf(b, b.Cast(is_diagonal, like->dtype()), like);
}

Value* InBatchOf(Builder& b, Value* x, Value* other) {
  if (x->rank() < 2 || other->rank() < 2) throw MalformedGraph("a matrix needs two axes");
  return other->rank() == 2 ? x : b.Expand(x, b.Concat({b.ShapeOf(other, 0, -2), b.Ints({1, 1})}));
}

Value* KeepTriangle(Builder& b, Value* x, Triangle triangle) {
  Value* rows = PositionsAlong(b, x, -2);
  Value* columns = PositionsAlong(b, x, -1);
  return b.Where(triangle == Triangle::kLower ? b.Less(rows, columns) : b.Less(columns, rows), 0, x);
}

Value* SolveTriangular(Builder& b, Value* a, Value* y, Triangle triangle, Diagonal diagonal) {
  const bool is_upper = triangle == Triangle::kUpper;
  Value* rows = PositionsAlong(b, a, -2);
  Value* size = b.AsScalar(b.Length(a, -2));
  const auto substitute = [&](Value* pass, const Values& carried) -> LoopStep {
    Value* x = carried[0];
    Value* k = is_upper ? b.Sub(b.Sub(size, 1), pass) : pass;
    Value* column = MatrixColumn(b, a, k);
    Value* solved = MatrixRow(b, x, k);
    if (diagonal == Diagonal::kStored) solved = b.Div(solved, MatrixRow(b, column, k));
    Value* is_open = is_upper ? b.Less(rows, k) : b.Greater(rows, k);
    return {.carried =
                b.Where(is_open, b.Sub(x, b.Mul(column, solved)), b.Where(b.Equal(rows, k), solved, x))};
  };
  return b.Loop(size, nullptr, InBatchOf(b, y, a), substitute)[0];
}

}  // namespace p2o
