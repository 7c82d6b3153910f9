#include "engine/ops/reshaping.h"
#include "engine/ops/tensor/families.h"

namespace p2o {
namespace {

// No matrix is so large that the limit matters, and it keeps sums from overflowing.
int64_t ReadOffset(const Op& op, std::string_view name) {
  return std::clamp<int64_t>(op.Int(name), -INT32_MAX, INT32_MAX);
}

Values Eye(const Op& op, Builder& b) {
  Value* rows = op.Scalar("num_rows", DType::kInt64);
  Value* columns = op.Scalar("num_columns", DType::kInt64);
  columns = b.Where(b.Less(columns, 0), rows, columns);
  return b.Cast(b.Equal(DiagonalNumbers(b, rows, columns), 0), op.Dtype("dtype"));
}

template <bool IsUpper>
Values Triangle(const Op& op, Builder& b) {
  return b.Emit("Trilu", {op.Input("x"), b.Int(ReadOffset(op, "diagonal"))}, {{"upper", IsUpper}});
}

Values LowerIndices(const Op& op, Builder& b) {
  Value* numbers = DiagonalNumbers(b, op.Int("rows"), op.Int("cols"));
  return b.Cast(b.Emit("NonZero", {b.Less(numbers, ReadOffset(op, "offset") + 1)}), op.Dtype("dtype"));
}

Values UpperIndices(const Op& op, Builder& b) {
  Value* numbers = DiagonalNumbers(b, op.Int("row"), op.Int("col"));
  return b.Cast(b.Emit("NonZero", {b.Greater(numbers, ReadOffset(op, "offset") - 1)}), op.Dtype("dtype"));
}

// The order of axes that puts two of them last.
std::vector<int64_t> MatrixLast(int64_t rank, int64_t rows, int64_t columns) {
  std::vector<int64_t> order = Indices(0, rank);
  for (const int64_t axis : {NormalizeAxis(rows, rank), NormalizeAxis(columns, rank)}) {
    std::erase(order, axis);
    order.push_back(axis);
  }
  if (order.size() < 2 || NormalizeAxis(rows, rank) == NormalizeAxis(columns, rank))
    throw MalformedGraph("a diagonal needs two different axes");
  return order;
}

Value* Untranspose(Builder& b, Value* x, const std::vector<int64_t>& order) {
  std::vector<int64_t> inverse(order.size());
  for (int64_t axis = 0; axis < std::ssize(order); ++axis) inverse[order[axis]] = axis;
  return b.Transpose(x, inverse);
}

Value* TakeDiagonal(Builder& b, Value* matrices, int64_t offset) {
  const int64_t row = std::max<int64_t>(-offset, 0);
  const int64_t column = std::max<int64_t>(offset, 0);
  Value* width = b.Length(matrices, -1);
  Value* count = b.Min(b.Sub(b.Length(matrices, -2), row), b.Sub(width, column));
  Value* positions = b.Add(b.Mul(b.Iota(count), b.Add(width, 1)), b.Add(b.Mul(width, row), column));
  return b.Gather(MergeAxes(b, matrices, matrices->rank() - 2, matrices->rank()), positions, -1);
}

// Matrices that hold `diagonal` at the offset, and `background` elsewhere.
Value* PutDiagonal(Builder& b, Value* diagonal, int64_t offset, Value* rows, Value* columns,
                   Value* background) {
  // Above the main diagonal the row says which element is meant, and below it the column.
  Value* missing = b.Sub(offset >= 0 ? rows : columns, b.Length(diagonal, -1));
  if (missing->AsReal() != 0) {
    Value* zeros = b.Full(b.Concat({b.ShapeOf(diagonal, 0, -1), missing}), 0, diagonal->dtype());
    diagonal = b.Concat({diagonal, zeros}, -1);
  }
  return b.Where(b.Equal(DiagonalNumbers(b, rows, columns), offset),
                 b.Unsqueeze(diagonal, {offset >= 0 ? -1 : -2}), background);
}

Value* SquareAround(Builder& b, Value* diagonal, int64_t offset, Value* background) {
  Value* side = b.Add(b.Length(diagonal, -1), std::abs(offset));
  return PutDiagonal(b, diagonal, offset, side, side, background);
}

Values Diagonal(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  Value* matrices = b.Transpose(x, MatrixLast(x->rank(), op.Int("axis1"), op.Int("axis2")));
  return TakeDiagonal(b, matrices, ReadOffset(op, "offset"));
}

// A matrix gives its diagonal, and a vector becomes one.
Values Diag(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  Value* background = op.Scalar("padding_value", x->dtype());
  const int64_t offset = ReadOffset(op, "offset");
  return x->rank() == 2 ? TakeDiagonal(b, x, offset) : SquareAround(b, b.AsVector(x), offset, background);
}

Values DiagEmbed(const Op& op, Builder& b) {
  Value* x = op.Input("input");
  Value* matrices = SquareAround(b, x, ReadOffset(op, "offset"), b.Scalar(0, x->dtype()));
  return Untranspose(b, matrices, MatrixLast(matrices->rank(), op.Int("dim1"), op.Int("dim2")));
}

Values FillDiagonal(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  const std::vector<int64_t> order = MatrixLast(x->rank(), op.Int("dim1"), op.Int("dim2"));
  Value* matrices = b.Transpose(x, order);
  Value* filled = PutDiagonal(b, WithRank(b, op.Input("y"), x->rank() - 1), ReadOffset(op, "offset"),
                              b.Length(matrices, -2), b.Length(matrices, -1), matrices);
  return Untranspose(b, filled, order);
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"diag", Diag},
    {"diag_embed", DiagEmbed},
    {"diagonal", Diagonal},
    {"eye", Eye},
    {"fill_diagonal_tensor", FillDiagonal},
    {"tril", Triangle<false>},
    {"tril_indices", LowerIndices},
    {"triu", Triangle<true>},
    {"triu_indices", UpperIndices},
});

}  // namespace

Lowerings DiagonalLowerings() { return kLowerings; }

}  // namespace p2o
