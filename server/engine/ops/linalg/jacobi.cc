// Singular values, and the eigenvalues of a symmetric matrix, by Hestenes's one-sided Jacobi method.

#include <limits>

#include "engine/ops/detection/ragged.h"
#include "engine/ops/linalg/families.h"
#include "engine/ops/linalg/matrices.h"
#include "engine/ops/linalg/qr.h"

namespace p2o {
namespace {

using enum DType;

// The method converges quadratically, and takes about ten.
constexpr int64_t kMostSweeps = 60;

Value* Root(Builder& b, Value* x) { return b.Emit("Sqrt", {x}); }

Value* Magnitude(Builder& b, Value* x) { return b.Emit("Abs", {x}); }

// Of each column of `x` with the same column of `y`, as a row.
Value* Dots(Builder& b, Value* x, Value* y) { return b.Reduce("ReduceSum", b.Mul(x, y), {-2}, true); }

// The tangent of the rotation that makes each column orthogonal to its partner, or 0 if it is so already. Two
// partners get exactly opposite tangents.
Value* Tangents(Builder& b, Value* a, Value* columns, Value* partners) {
  const auto partner = [&](Value* x) { return b.Gather(x, partners, -1); };
  Value* square = Dots(b, a, a);
  Value* dot = Dots(b, a, partner(a));
  Value* coupling = b.Add(dot, partner(dot));
  Value* gap = b.Sub(partner(square), square);
  Value* tangent =
      b.Div(coupling, b.Add(Magnitude(b, gap), Root(b, b.Add(b.Mul(gap, gap), b.Mul(coupling, coupling)))));
  Value* is_shorter = b.Or(b.Greater(gap, 0), b.And(b.Equal(gap, 0), b.Less(columns, partners)));
  Value* noise = b.Add(b.Mul(Root(b, b.Mul(square, partner(square))), 1e-14), 1e-60);
  Value* is_coupled = b.And(b.Greater(Magnitude(b, coupling), noise), b.Not(b.Equal(columns, partners)));
  return b.Where(is_coupled, b.Where(is_shorter, tangent, b.Neg(tangent)), 0);
}

// The orthogonal V for which the columns of A V are orthogonal, after that product. In round r of a sweep,
// column j meets column r - j, so all of a round's rotations are done at once, for any number of columns.
Values Orthogonalize(Builder& b, Value* a) {
  Value* count = b.Length(a, -1);
  Value* columns = b.Iota(count);
  const auto round = [&](Value* r, const Values& carried) -> LoopStep {
    Value* partners = b.Binary("Mod", b.Sub(b.Add(r, count), columns), count);
    Value* tangent = Tangents(b, carried[0], columns, partners);
    Value* secant = Root(b, b.Add(b.Mul(tangent, tangent), 1));
    const auto rotated = [&](Value* x) {
      return b.Div(b.Sub(x, b.Mul(b.Gather(x, partners, -1), tangent)), secant);
    };
    Value* turns = b.Reduce("ReduceSum", Magnitude(b, tangent), Indices(0, a->rank()), false);
    return {.carried = {rotated(carried[0]), rotated(carried[1]), b.Add(carried[2], turns)}};
  };
  const auto sweep = [&](Value* /*pass*/, const Values& carried) -> LoopStep {
    const Values next = b.Loop(count, nullptr, {carried[0], carried[1], b.Scalar(0, kFloat64)}, round);
    return {.condition = b.Greater(next[2], 0), .carried = {next[0], next[1]}};
  };
  return b.Loop(b.Int(kMostSweeps), nullptr, {a, IdentityMatrix(b, a, count, count)}, sweep);
}

// Each matrix's largest magnitude, or 1 for zeros. Squares stay in range once it is divided out.
Value* Scale(Builder& b, Value* x) {
  Value* largest = b.Reduce("ReduceMax", Magnitude(b, x), {-2, -1}, true);
  return b.Where(b.Greater(largest, 0), largest, 1);
}

// The places that sort a row. The batch goes behind it, as a runtime's TopK crashes if an earlier axis is
// empty.
Value* Order(Builder& b, Value* row, bool falling) {
  const Values sorted =
      b.EmitMany("TopK", {b.MoveAxis(row, -1, 0), b.Length(row, -1)}, {{"axis", 0}, {"largest", falling}}, 2);
  return b.MoveAxis(sorted[1], 0, -1);
}

// The elements of each row of `x` in the order of `places`, which is one row.
Value* Reordered(Builder& b, Value* x, Value* places) { return Pick(b, x, b.Expand(places, b.ShapeOf(x))); }

// U, S and V of a matrix that is no wider than high, in float64.
Values FactorizeTall(Builder& b, Value* x, bool is_full) {
  Value* scale = Scale(b, x);
  const Values rotated = Orthogonalize(b, b.Div(x, scale));
  Value* lengths = Root(b, Dots(b, rotated[0], rotated[0]));
  Value* order = Order(b, lengths, true);
  Value* a = Reordered(b, rotated[0], order);
  Value* v = Reordered(b, rotated[1], order);
  // Dividing each column by its length would leave none for a singular value of 0.
  Value* u = OrthogonalFactor(b, a, b.Length(x, is_full ? -2 : -1));
  Value* is_opposed = b.Less(Dots(b, b.Slice(u, {-1}, {0}, b.Length(x, -1)), a), 0);
  return {u, b.Squeeze(b.Mul(Pick(b, lengths, order), scale), {-2}), b.Where(is_opposed, b.Neg(v), v)};
}

Values Factorize(Builder& b, Value* x, bool is_full) {
  x = b.Cast(x, kFloat64);
  const auto wide = [&]() -> Values {
    const Values factors = FactorizeTall(b, Transposed(b, x), is_full);
    return {factors[2], factors[1], factors[0]};
  };
  return b.If(b.Less(b.Length(x, -2), b.Length(x, -1)), wide, [&] { return FactorizeTall(b, x, is_full); });
}

Values CastAll(Builder& b, Values values, DType dtype) {
  for (Value*& value : values) value = b.Cast(value, dtype);
  return values;
}

Values Svd(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  const Values factors = Factorize(b, x, op.Bool("full_matrices"));
  return CastAll(b, {factors[0], factors[1], Transposed(b, factors[2])}, x->dtype());
}

Values SingularValues(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  return b.Cast(Factorize(b, x, false)[1], x->dtype());
}

// The rising eigenvalues and their vectors, in float64, from the lower triangle. A shift makes the matrix
// positive definite, so that its singular vectors are its eigenvectors.
Values EigenPairs(Builder& b, Value* x) {
  x = b.Cast(x, kFloat64);
  x = b.Where(b.Less(PositionsAlong(b, x, -2), PositionsAlong(b, x, -1)), Transposed(b, x), x);
  Value* size = b.Length(x, -1);
  Value* scaled = b.Div(x, Scale(b, x));
  Value* norm = Root(b, b.Reduce("ReduceSum", b.Mul(scaled, scaled), {-2, -1}, true));
  Value* v = Orthogonalize(b, b.Add(scaled, b.Mul(IdentityMatrix(b, x, size, size), b.Mul(norm, 2))))[1];
  Value* values = Dots(b, v, b.Emit("MatMul", {x, v}));
  Value* order = Order(b, values, false);
  return {b.Squeeze(Pick(b, values, order), {-2}), Reordered(b, v, order)};
}

template <OnnxOp TriangleName>
Values Eigh(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  const bool is_lower = op.Choice(TriangleName.name(), {"L", "U"}) == "L";
  return CastAll(b, EigenPairs(b, is_lower ? x : Transposed(b, x)), x->dtype());
}

// The rounding that a singular value may be, as a share of the largest.
Value* UsualShare(Builder& b, Value* x) {
  const double epsilon = x->dtype() == kFloat64 ? std::numeric_limits<double>::epsilon()
                                                : double{std::numeric_limits<float>::epsilon()};
  return b.Mul(b.Cast(b.AsScalar(b.Max(b.Length(x, -2), b.Length(x, -1))), x->dtype()), epsilon);
}

// How many singular values exceed both `least` and that share of the largest.
Value* RankAbove(const Op& op, Builder& b, Value* least, Value* share) {
  Value* x = op.Input("x");
  Value* values = op.Bool("hermitian") ? Magnitude(b, EigenPairs(b, x)[0]) : Factorize(b, x, false)[1];
  values = b.Cast(values, x->dtype());
  Value* bound = b.Max(least, b.Mul(b.Reduce("ReduceMax", values, {-1}, false), share));
  return CountSet(b, b.Greater(values, b.Unsqueeze(bound, {-1})), op.Dtype("dtype", kInt64));
}

Values Rank(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  Value* given = op.IsTensor("atol_tensor") ? op.Input("atol_tensor") : op.Scalar("tol", x->dtype());
  op.Ignore({"tol"});  // The tensor overrides it.
  Value* zero = b.Scalar(0, x->dtype());
  return op.Bool("use_default_tol") ? RankAbove(op, b, zero, UsualShare(b, x))
                                    : RankAbove(op, b, given, zero);
}

Values RankWithBothTolerances(const Op& op, Builder& b) {
  Value* least = op.Input("atol");
  Value* share = op.OptionalInput("rtol");
  return RankAbove(op, b, least, share ? share : b.Where(b.Equal(least, 0), UsualShare(b, op.Input("x")), 0));
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"eigh", Eigh<"UPLO">},
    {"eigvalsh", Eigh<"uplo">},
    {"matrix_rank", Rank},
    {"matrix_rank_atol_rtol", RankWithBothTolerances},
    {"matrix_rank_tol", Rank},
    {"svd", Svd},
    {"svdvals", SingularValues},
});

}  // namespace

Lowerings JacobiLowerings() { return kLowerings; }

}  // namespace p2o
