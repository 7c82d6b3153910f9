// Householder's QR factorisation, with LAPACK's signs, and least squares.

#include "engine/ops/linalg/qr.h"

#include <utility>

#include "engine/ops/linalg/families.h"
#include "engine/ops/linalg/matrices.h"

namespace p2o {
namespace {

// Q is the product of the reflections I - w w', one for each column w of `normals`.
struct Factors {
  Value* normals;
  Value* triangle;   // R, as high as the matrix. With pivoting, its columns are in the order of the pivots.
  Value* reflected;  // Q' times the matrix: R with its columns where they were.
};

Value* Root(Builder& b, Value* x) { return b.Emit("Sqrt", {x}); }

Value* ColumnSums(Builder& b, Value* x) { return b.Reduce("ReduceSum", x, {-2}, true); }

Value* Reflect(Builder& b, Value* x, Value* normal) {
  return b.Sub(x, b.Mul(normal, ColumnSums(b, b.Mul(normal, x))));
}

// The normal of the reflection that clears a column below row `k`. It is zero if that is clear already.
Value* ClearingNormal(Builder& b, Value* column, Value* rows, Value* k) {
  Value* head = MatrixRow(b, column, k);
  Value* tail = b.Where(b.Greater(rows, k), column, 0);
  Value* tail_square = ColumnSums(b, b.Mul(tail, tail));
  Value* length = Root(b, b.Add(b.Mul(head, head), tail_square));
  length = b.Where(b.Less(head, 0), b.Neg(length), length);
  Value* shifted = b.Add(head, length);
  Value* normal = b.Div(b.Where(b.Equal(rows, k), shifted, tail), Root(b, b.Mul(length, shifted)));
  return b.Where(b.Equal(tail_square, 0), 0, normal);
}

// The column that is longest from row `k` down.
Value* LongestColumn(Builder& b, Value* x, Value* rows, Value* k) {
  Value* squares = ColumnSums(b, b.Where(b.Less(rows, k), 0, b.Mul(x, x)));
  const int64_t axis = x->rank() - 1;
  Value* longest = b.Emit("ArgMax", {squares}, {{"axis", axis}});
  return b.Emit("GatherElements", {x, b.Expand(longest, b.ShapeOf(rows))}, {{"axis", axis}});
}

Factors Factorize(Builder& b, Value* x, bool pivoting) {
  Value* rows = PositionsAlong(b, x, -2);
  Value* columns = PositionsAlong(b, x, -1);
  const auto clear = [&](Value* k, const Values& carried) -> LoopStep {
    Value* a = carried[0];
    Value* column = pivoting ? LongestColumn(b, a, rows, k) : MatrixColumn(b, a, k);
    Value* normal = ClearingNormal(b, column, rows, k);
    Value* is_current = b.Equal(columns, k);
    Values next = {Reflect(b, a, normal), b.Where(is_current, normal, carried[1])};
    if (pivoting) next.push_back(b.Where(is_current, Reflect(b, column, normal), carried[2]));
    return {.carried = next};
  };
  const Values results = b.Loop(DiagonalLength(b, x), nullptr, Values(pivoting ? 3 : 2, x), clear);
  return {results[1], KeepTriangle(b, results[pivoting ? 2 : 0], Triangle::kUpper), results[0]};
}

// Q y, or Q' y. Q itself is never formed, as it is far larger than a tall matrix.
Value* ApplyQ(Builder& b, const Factors& factors, Value* y, bool transposed) {
  Value* count = b.AsScalar(DiagonalLength(b, factors.normals));
  const auto reflect = [&](Value* pass, const Values& carried) -> LoopStep {
    Value* k = transposed ? pass : b.Sub(b.Sub(count, 1), pass);
    return {.carried = Reflect(b, carried[0], MatrixColumn(b, factors.normals, k))};
  };
  return b.Loop(count, nullptr, InBatchOf(b, y, factors.normals), reflect)[0];
}

Value* TopRows(Builder& b, Value* x, Value* count) { return b.Slice(x, {-2}, {0}, count); }

Values Qr(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  const std::string_view mode = op.Choice("mode", {"reduced", "complete", "r"});
  const Factors factors = Factorize(b, x, false);
  Value* inner = mode == "complete" ? b.Length(x, -2) : DiagonalLength(b, x);
  Value* q = mode == "r" ? nullptr : ApplyQ(b, factors, IdentityMatrix(b, x, b.Length(x, -2), inner), false);
  return {q, TopRows(b, factors.triangle, inner)};
}

// The square of an extreme singular value of a triangle's leading block, and its direction.
struct Estimate {
  Value* square;
  Value* direction;
};

// Bischof's incremental estimate, for a block that grows by column `k`: an eigenproblem of size 2.
Estimate Grown(Builder& b, const Estimate& estimate, Value* column, Value* rows, Value* k, bool largest) {
  Value* overlap = ColumnSums(b, b.Mul(estimate.direction, column));
  Value* corner = MatrixRow(b, column, k);
  Value* first = b.Add(estimate.square, b.Mul(overlap, overlap));
  Value* second = b.Mul(corner, corner);
  Value* coupling = b.Mul(overlap, corner);
  Value* half_gap = b.Mul(b.Emit("Abs", {b.Sub(first, second)}), 0.5);
  Value* radius = Root(b, b.Add(b.Mul(half_gap, half_gap), b.Mul(coupling, coupling)));
  Value* high = b.Add(b.Mul(b.Add(first, second), 0.5), radius);
  Value* slope = b.Where(b.Equal(radius, 0), 0, b.Div(coupling, b.Add(half_gap, radius)));
  Value* is_new_larger = b.Less(first, second);
  Value* old_share = b.Where(is_new_larger, slope, 1);
  Value* new_share = b.Where(is_new_larger, 1, slope);
  if (!largest) new_share = std::exchange(old_share, b.Neg(new_share));
  Value* direction = b.Where(b.Equal(rows, k), new_share, b.Mul(old_share, estimate.direction));
  return {largest ? high : b.Div(b.Mul(estimate.square, second), high),
          b.Div(direction, Root(b, b.Add(b.Mul(slope, slope), 1)))};
}

// The rank as LAPACK's gelsy defines it: the size of the largest leading block whose estimated condition
// number stays within 1 / rcond.
Value* EffectiveRank(Builder& b, Value* triangle, Value* rcond) {
  Value* rows = PositionsAlong(b, triangle, -2);
  Value* corner = MatrixRow(b, MatrixColumn(b, triangle, b.Int(0)), b.Int(0));
  triangle = b.Div(triangle, corner);  // So that squares stay in range.
  const auto grow = [&](Value* pass, const Values& carried) -> LoopStep {
    Value* k = b.Add(pass, 1);
    Value* column = MatrixColumn(b, triangle, k);
    const Estimate low = Grown(b, {carried[1], carried[2]}, column, rows, k, false);
    const Estimate high = Grown(b, {carried[3], carried[4]}, column, rows, k, true);
    Value* fits =
        b.And(b.Equal(carried[0], k), b.Less(b.Mul(Root(b, high.square), rcond), Root(b, low.square)));
    return {.carried = {b.Add(carried[0], b.Cast(fits, DType::kInt64)), low.square, low.direction,
                        high.square, high.direction}};
  };
  Value* rank = b.Cast(b.Not(b.Equal(corner, 0)), DType::kInt64);
  Value* one = IdentityMatrix(b, triangle, b.Ints({1}), b.Ints({1}));
  Value* direction = IdentityMatrix(b, triangle, b.Length(triangle, -2), b.Ints({1}));
  return b.Loop(b.Sub(DiagonalLength(b, triangle), 1), nullptr, {rank, one, direction, one, direction},
                grow)[0];
}

// The shortest x for which the first `rank` rows of a x equal those of y. `a` is no higher than wide.
Value* ShortestSolution(Builder& b, Value* a, Value* y, Value* rank) {
  Value* height = b.Length(a, -2);
  Value* is_kept = b.Less(PositionsAlong(b, a, -2), rank);
  const Factors factors = Factorize(b, Transposed(b, b.Where(is_kept, a, 0)), false);
  Value* lower = Transposed(b, TopRows(b, factors.triangle, height));
  lower = b.Where(is_kept, lower, IdentityMatrix(b, a, height, height));
  Value* head = SolveTriangular(b, lower, b.Where(is_kept, y, 0), Triangle::kLower);
  return ApplyQ(b, factors, b.Emit("MatMul", {IdentityMatrix(b, a, b.Length(a, -1), height), head}), false);
}

// "gels" takes the rank to be full. The other two drivers rest on the singular value decomposition.
Values LeastSquares(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  Value* y = op.Input("y");
  const bool finds_rank = op.Choice("driver", {"gels", "gelsy"}) == "gelsy";
  Value* rcond = op.Scalar("rcond", x->dtype());
  const Factors factors = Factorize(b, x, true);
  Value* count = DiagonalLength(b, x);
  Value* rank = finds_rank ? EffectiveRank(b, factors.triangle, rcond) : count;
  Value* solution = ShortestSolution(b, TopRows(b, factors.reflected, count),
                                     TopRows(b, ApplyQ(b, factors, y, true), count), rank);
  Value* residuals = b.Reals({}, x->dtype());
  const bool has_residuals = op.Bool("residuals_for_any_driver", false) || !finds_rank;
  if (has_residuals && op.IsResultUsed(1) && x->FixedDim(-2) > x->FixedDim(-1)) {
    Value* error = b.Sub(b.Emit("MatMul", {x, solution}), y);
    residuals = b.Reduce("ReduceSum", b.Mul(error, error), {-2}, false);
  }
  return {solution, residuals, finds_rank ? b.Cast(b.Squeeze(rank, {-2, -1}), DType::kInt32) : nullptr};
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"lstsq", LeastSquares},
    {"qr", Qr},
});

}  // namespace

Value* OrthogonalFactor(Builder& b, Value* x, Value* columns) {
  return ApplyQ(b, Factorize(b, x, false), IdentityMatrix(b, x, b.Length(x, -2), columns), false);
}

Lowerings QrLowerings() { return kLowerings; }

}  // namespace p2o
