// Gaussian elimination with row exchanges, and what rests on it. Where Paddle stops at a singular matrix,
// these give infinities or NaN.

#include "engine/ops/linalg/families.h"
#include "engine/ops/linalg/matrices.h"

namespace p2o {
namespace {

// Row i of the result is row order[i] of `x`. `order` is a column.
Value* PermuteRows(Builder& b, Value* x, Value* order) {
  return b.Emit("GatherElements", {x, b.Expand(order, b.ShapeOf(x))}, {{"axis", x->rank() - 2}});
}

// The order in which row `k` and row `other` have changed places.
Value* Exchange(Builder& b, Value* rows, Value* k, Value* other) {
  return b.Where(b.Equal(rows, k), other, b.Where(b.Equal(rows, other), k, rows));
}

// As LAPACK's getrf, but the pivots count from 0 and form a column.
struct Factors {
  Value* packed;
  Value* pivots;
};

Factors Factorize(Builder& b, Value* x) {
  Value* rows = PositionsAlong(b, x, -2);
  Value* columns = PositionsAlong(b, x, -1);
  Value* count = DiagonalLength(b, x);
  Value* steps = b.Unsqueeze(b.Iota(count), {1});
  const auto eliminate = [&](Value* k, const Values& carried) -> LoopStep {
    Value* sizes = b.Where(b.Less(rows, k), -1, b.Emit("Abs", {MatrixColumn(b, carried[0], k)}));
    Value* largest = b.Emit("ArgMax", {sizes}, {{"axis", x->rank() - 2}});
    Value* a = PermuteRows(b, carried[0], Exchange(b, rows, k, largest));
    Value* column = MatrixColumn(b, a, k);
    Value* pivot = MatrixRow(b, column, k);
    Value* ratios = b.Div(column, b.Where(b.Equal(pivot, 0), 1, pivot));
    Value* reduced = b.Where(b.Greater(columns, k), b.Sub(a, b.Mul(ratios, MatrixRow(b, a, k))),
                             b.Where(b.Equal(columns, k), ratios, a));
    return {.carried = {b.Where(b.Greater(rows, k), reduced, a),
                        b.Where(b.Equal(steps, k), largest, carried[1])}};
  };
  const Values results = b.Loop(count, nullptr, {x, InBatchOf(b, steps, x)}, eliminate);
  return {results[0], results[1]};
}

Factors GivenFactors(Builder& b, Value* packed, Value* pivots) {
  return {packed, b.Unsqueeze(b.Sub(b.Cast(pivots, DType::kInt64), 1), {-1})};
}

// The order of the rows after all exchanges.
Value* RowOrder(Builder& b, const Factors& factors) {
  Value* rows = PositionsAlong(b, factors.packed, -2);
  const auto exchange = [&](Value* k, const Values& carried) -> LoopStep {
    return {.carried = PermuteRows(b, carried[0], Exchange(b, rows, k, MatrixRow(b, factors.pivots, k)))};
  };
  return b.Loop(b.Length(factors.pivots, -2), nullptr, InBatchOf(b, rows, factors.pivots), exchange)[0];
}

// The P for which the matrix is P L U.
Value* PermutationMatrix(Builder& b, const Factors& factors) {
  Value* is_one = b.Equal(PositionsAlong(b, factors.packed, -2), Transposed(b, RowOrder(b, factors)));
  return b.Cast(is_one, factors.packed->dtype());
}

Value* SolveWith(Builder& b, const Factors& factors, Value* y) {
  y = PermuteRows(b, InBatchOf(b, y, factors.packed), RowOrder(b, factors));
  y = SolveTriangular(b, factors.packed, y, Triangle::kLower, Diagonal::kOnes);
  return SolveTriangular(b, factors.packed, y, Triangle::kUpper);
}

Value* IdentityLike(Builder& b, Value* x) { return IdentityMatrix(b, x, b.Length(x, -2), b.Length(x, -1)); }

Value* Inverted(Builder& b, Value* x) { return SolveWith(b, Factorize(b, x), IdentityLike(b, x)); }

Value* IsOnDiagonal(Builder& b, Value* x) {
  return b.Equal(PositionsAlong(b, x, -2), PositionsAlong(b, x, -1));
}

// A runtime's Det takes no float64.
Value* Determinant(Builder& b, Value* x) {
  if (x->dtype() != DType::kFloat64) return b.Emit("Det", {x});
  const auto [packed, pivots] = Factorize(b, x);
  Value* signed_rows = b.Where(b.Equal(pivots, PositionsAlong(b, pivots, -2)), packed, b.Neg(packed));
  return b.Reduce("ReduceProd", b.Where(IsOnDiagonal(b, x), signed_rows, 1), {-2, -1}, false);
}

Values Det(const Op& op, Builder& b) { return Determinant(b, op.Input("x")); }

// Paddle, too, takes the logarithm of the whole determinant.
Values SignAndLogDet(const Op& op, Builder& b) {
  Value* determinant = Determinant(b, op.Input("x"));
  return {b.Emit("Sign", {determinant}), b.Emit("Log", {b.Emit("Abs", {determinant})})};
}

Values StackedSignAndLogDet(const Op& op, Builder& b) {
  const Values parts = SignAndLogDet(op, b);
  Value* stacked = b.Concat({b.Unsqueeze(parts[0], {0}), b.Unsqueeze(parts[1], {0})});
  // Up to Paddle 2.4 the determinant of one matrix had the shape [1].
  const std::optional<Shape> declared = op.DeclaredType().shape;
  return stacked->rank() == 1 && declared == Shape{2, 1} ? b.Unsqueeze(stacked, {1}) : stacked;
}

Values Inverse(const Op& op, Builder& b) { return Inverted(b, op.Input("x")); }

// Paddle reads `y` as a batch of vectors if its shape is that of `x` without the last axis.
bool HoldsVectors(const Value* x, const Value* y) {
  if (y->rank() == 1) return true;
  if (y->rank() != x->rank() - 1) return false;
  const auto differ = [](Dim first, Dim second) {
    return first.is_number() && second.is_number() && first != second;
  };
  for (int64_t axis = 0; axis < y->rank(); ++axis) {
    if (differ(x->dim(axis), y->dim(axis))) return false;
  }
  return true;
}

Values Solve(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  Value* y = op.Input("y");
  const Factors factors = Factorize(b, x);
  if (!HoldsVectors(x, y)) return SolveWith(b, factors, y);
  // With free lengths `y` could also be matrices. Their result has another rank, so such a run must fail.
  if (y->rank() > 1) y = b.Reshape(y, b.ShapeOf(x, 0, -1));
  return b.Squeeze(SolveWith(b, factors, b.Unsqueeze(y, {-1})), {-1});
}

Values MatrixPower(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  const int64_t exponent = op.Int("n");
  if (exponent == 0) return IdentityLike(b, x);
  Value* square = exponent < 0 ? Inverted(b, x) : x;
  Value* power = nullptr;
  for (int64_t rest = exponent; rest != 0; rest /= 2) {
    if (rest != exponent) square = b.Emit("MatMul", {square, square});
    if (rest % 2 != 0) power = power ? b.Emit("MatMul", {power, square}) : square;
  }
  return power;
}

// Where the first zero lies on the diagonal, counted from 1, or else 0.
Value* FirstZeroPivot(Builder& b, Value* packed) {
  Value* is_zero = b.Cast(b.And(IsOnDiagonal(b, packed), b.Equal(packed, 0)), DType::kInt32);
  Value* by_row = b.Reduce("ReduceSum", is_zero, {-1}, false);
  Value* first = b.Emit("ArgMax", {by_row}, {{"axis", by_row->rank() - 1}, {"keepdims", 0}});
  return b.Where(b.Equal(b.Reduce("ReduceSum", by_row, {-1}, false), 0), 0, b.Add(first, 1));
}

Values Lu(const Op& op, Builder& b) {
  if (!op.Bool("pivot")) throw Unsupported("Paddle has no CPU kernel for pivot = false");
  const auto [packed, pivots] = Factorize(b, op.Input("x"));
  Value* info = b.Cast(FirstZeroPivot(b, packed), DType::kInt32);
  if (op.Bool("info_has_an_axis", false) && info->rank() == 0) info = b.AsVector(info);
  return {packed, b.Cast(b.Add(b.Squeeze(pivots, {-1}), 1), DType::kInt32), info};
}

Values LuUnpack(const Op& op, Builder& b) {
  const Factors factors = GivenFactors(b, op.Input("x"), op.Input("y"));
  Values results(3);
  if (op.Bool("unpack_pivots")) results[0] = PermutationMatrix(b, factors);
  if (op.Bool("unpack_ludata")) {
    Value* count = DiagonalLength(b, factors.packed);
    Value* lower = b.Slice(factors.packed, {-1}, {0}, count);
    results[1] = b.Where(IsOnDiagonal(b, lower), 1, KeepTriangle(b, lower, Triangle::kLower));
    results[2] = KeepTriangle(b, b.Slice(factors.packed, {-2}, {0}, count), Triangle::kUpper);
  }
  return results;
}

Values LuSolve(const Op& op, Builder& b) {
  const Factors factors = GivenFactors(b, op.Input("lu"), op.Input("pivots"));
  if (op.Choice("trans", {"N", "T", "C"}) == "N") return SolveWith(b, factors, op.Input("b"));
  Value* packed = Transposed(b, factors.packed);
  Value* y = SolveTriangular(b, packed, op.Input("b"), Triangle::kLower);
  y = SolveTriangular(b, packed, y, Triangle::kUpper, Diagonal::kOnes);
  return b.Emit("MatMul", {PermutationMatrix(b, factors), y});
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"det", Det},
    {"inverse", Inverse},
    {"lu", Lu},
    {"lu_solve", LuSolve},
    {"lu_unpack", LuUnpack},
    {"matrix_power", MatrixPower},
    {"slogdet", StackedSignAndLogDet},
    {"slogdet_v2", SignAndLogDet},
    {"solve", Solve},
});

}  // namespace

Lowerings LuLowerings() { return kLowerings; }

}  // namespace p2o
