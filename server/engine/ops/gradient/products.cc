// Gradients of the matrix operators, and of any that is linear in each of two operands. For those, the
// gradients of every order are sums of the same three products.

#include <functional>

#include "engine/ops/gradient/chain_rule.h"
#include "engine/ops/gradient/families.h"
#include "engine/ops/linalg/matrices.h"
#include "engine/ops/registry.h"
#include "engine/ops/reshaping.h"

namespace p2o {
namespace {

// Each function takes tensors in the shapes of the operator's x, y and g.
struct Product {
  std::function<Value*(Value* x, Value* y)> of;
  std::function<Value*(Value* g, Value* y)> for_x;
  std::function<Value*(Value* x, Value* g)> for_y;
};

struct Factors {
  Value* x;
  Value* y;
  Value* g;
};

using Rule = Product (*)(const Op&, Builder&, Factors);

Product Elementwise(const Op& op, Builder& b, Factors like) {
  const Broadcasting both(op, b, like.g);
  return {[=, &b](Value* x, Value* y) { return b.Mul(both.Aligned(x), both.Aligned(y)); },
          [=, &b](Value* g, Value* y) { return both.Undone(b.Mul(g, both.Aligned(y)), like.x); },
          [=, &b](Value* x, Value* g) { return both.Undone(b.Mul(g, both.Aligned(x)), like.y); }};
}

Value* Times(Builder& b, Value* x, Value* y) { return b.Emit("MatMul", {x, y}); }

// A vector is a row on the left and a column on the right, and is not transposed.
Product Matrices(const Op& op, Builder& b, Factors like) {
  const bool is_row = like.x->rank() == 1;
  const bool is_column = like.y->rank() == 1;
  const bool turns_x = op.Bool("transpose_x", false);
  const bool turns_y = op.Bool("transpose_y", false);
  if (op.Bool("transposes_vectors", false) && ((is_row && turns_x) || (is_column && turns_y)))
    throw Unsupported("a transposed vector is not supported");
  const double alpha = op.Float("alpha", 1);
  const auto turned = [&b](Value* m, bool turns) { return turns && m->rank() > 1 ? Transposed(b, m) : m; };
  const auto left = [=, &b](Value* x) { return is_row ? b.Unsqueeze(x, {0}) : turned(x, turns_x); };
  const auto right = [=, &b](Value* y) { return is_column ? b.Unsqueeze(y, {1}) : turned(y, turns_y); };
  const auto matrix = [=, &b](Value* g) {
    if (is_row && is_column) return b.Reshape(g, {1, 1});
    return is_row ? b.Unsqueeze(g, {-2}) : is_column ? b.Unsqueeze(g, {-1}) : g;
  };
  // Only a batch is broadcast.
  const auto fitted = [=, &b](Value* m, Value* operand) {
    if (operand->rank() > 2) return b.Mul(SummedLike(b, m, operand), alpha);
    return b.Mul(b.Reduce("ReduceSum", m, Indices(0, m->rank() - operand->rank()), false), alpha);
  };
  return {
      [=, &b](Value* x, Value* y) { return b.Mul(Times(b, turned(x, turns_x), turned(y, turns_y)), alpha); },
      [=, &b](Value* g, Value* y) {
        return fitted(turned(Times(b, matrix(g), Transposed(b, right(y))), turns_x && !is_row), like.x);
      },
      [=, &b](Value* x, Value* g) {
        return fitted(turned(Times(b, Transposed(b, left(x)), matrix(g)), turns_y || is_column), like.y);
      }};
}

Product Flattened(const Op& op, Builder& b, Factors like) {
  const auto rows = [&b, axis = op.Int("x_num_col_dims")](Value* m) { return AsMatrix(b, m, axis); };
  const auto right = [&b, axis = op.Int("y_num_col_dims")](Value* y) { return AsMatrix(b, y, axis); };
  return {[=, &b](Value* x, Value* y) { return ShapedLike(b, Times(b, rows(x), right(y)), like.g); },
          [=, &b](Value* g, Value* y) {
            return ShapedLike(b, Times(b, rows(g), Transposed(b, right(y))), like.x);
          },
          [=, &b](Value* x, Value* g) {
            return ShapedLike(b, Times(b, Transposed(b, rows(x)), rows(g)), like.y);
          }};
}

Product Dot(const Op&, Builder& b, Factors) {
  const auto scaled = [&b](Value* g, Value* v) {
    return b.Mul(v, b.Unsqueeze(g, Indices(g->rank(), v->rank())));
  };
  return {.for_x = scaled, .for_y = [=](Value* x, Value* g) { return scaled(g, x); }};
}

Product Cross(const Op& op, Builder& b, Factors like) {
  constexpr int64_t kNoAxis = 9;
  int64_t axis = op.Int("axis");
  if (axis == kNoAxis) {
    // Paddle takes the first axis of length 3. In a run where that is a dynamic one, so does the gradient.
    std::vector<int64_t> axes = Indices(0, like.x->rank());
    std::erase_if(axes, [&](int64_t i) { return like.x->dim(i).is_number() && like.x->dim(i) != 3; });
    if (axes.empty() || (axes.size() > 1 && like.x->dim(axes[0]) != 3))
      throw Unsupported("its axis depends on the inputs' shapes; give paddle.cross an axis");
    axis = axes[0];
  }
  const auto cross = [&b, axis](Value* u, Value* v) {
    const auto next = [&](Value* vectors) { return b.Gather(vectors, b.Ints({1, 2, 0}), axis); };
    return next(b.Sub(b.Mul(u, next(v)), b.Mul(next(u), v)));
  };
  return {.for_x = [=](Value* g, Value* y) { return cross(y, g); },
          .for_y = [=](Value* x, Value* g) { return cross(g, x); }};
}

Values BothGradients(Rule rule, const Op& op, Builder& b, Factors in) {
  const Product product = rule(op, b, in);
  return {product.for_x(in.g, in.y), product.for_y(in.x, in.g)};
}

template <Rule Kind>
Values First(const Op& op, Builder& b) {
  return BothGradients(Kind, op, b,
                       {op.Input("x"), op.Input(op.IsTensor("vec") ? "vec" : "y"), op.Input("out_grad")});
}

Values AddedProduct(const Op& op, Builder& b) {
  Values gradients = b.Mul(SummedLike(b, op.Input("out_grad"), op.Input("input")), op.Float("beta"));
  gradients.append_range(First<Matrices>(op, b));
  return gradients;
}

Values Linear(const Op& op, Builder& b) {
  const bool turns = op.Bool("transpose_weight", false);
  Value* weight = turns ? Transposed(b, op.Input("weight")) : op.Input("weight");
  const Values gradients = BothGradients(Matrices, op, b, {op.Input("input"), weight, op.Input("out_grad")});
  return {gradients[0], turns ? Transposed(b, gradients[1]) : gradients[1],
          SummedLike(b, op.Input("out_grad"), op.Input("bias"))};
}

Values Inverse(const Op& op, Builder& b) {
  Value* turned = Transposed(b, op.Input(op.IsTensor("output") ? "output" : "out"));
  return b.Neg(Times(b, Times(b, turned, op.Input("out_grad")), turned));
}

Values Determinant(const Op& op, Builder& b) {
  Value* inverse = FindLowering("inverse")->lower(op, b).front();
  Value* scale = b.Mul(op.Input("out_grad"), op.Input("out"));
  return b.Mul(Transposed(b, inverse), inverse->rank() == 2 ? scale : b.Unsqueeze(scale, {-2, -1}));
}

// Null if a factor is.
Value* Term(const std::function<Value*(Value*, Value*)>& product, Value* first, Value* second) {
  return first && second ? product(first, second) : nullptr;
}

Factors FactorsOf(const Op& op, const HigherOrder& in) {
  if (!in.g) throw MalformedGraph("the gradient of its result is missing");
  return {op.Input("x"), op.Input("y"), in.g};
}

// The gradients for x, y and g.
template <Rule Kind>
Values Second(const Op& op, Builder& b) {
  const HigherOrder in = SecondOrder(op);
  const auto [x, y, g] = FactorsOf(op, in);
  const Product p = Kind(op, b, {x, y, g});
  return {SumOfTerms(b, {Term(p.for_x, g, in.ggy)}, x), SumOfTerms(b, {Term(p.for_y, in.ggx, g)}, y),
          SumOfTerms(b, {Term(p.of, in.ggx, y), Term(p.of, x, in.ggy)}, g)};
}

// The gradients for x, y, g, ggx and ggy.
template <Rule Kind>
Values Third(const Op& op, Builder& b) {
  const HigherOrder in = ThirdOrder(op);
  const auto [x, y, g] = FactorsOf(op, in);
  const Product p = Kind(op, b, {x, y, g});
  return {SumOfTerms(b, {Term(p.for_x, in.of_g, in.ggy)}, x),
          SumOfTerms(b, {Term(p.for_y, in.ggx, in.of_g)}, y),
          SumOfTerms(b, {Term(p.of, in.of_x, in.ggy), Term(p.of, in.ggx, in.of_y)}, g),
          SumOfTerms(b, {Term(p.for_x, g, in.of_y), Term(p.for_x, in.of_g, y)}, x),
          SumOfTerms(b, {Term(p.for_y, in.of_x, g), Term(p.for_y, x, in.of_g)}, y)};
}

// The weight is [results, x's width, y's width].
Values Bilinear(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  Value* weight = op.Input("weight");
  Value* g = op.Input("out_grad");
  Value* columns = b.Unsqueeze(Transposed(b, g), {2});
  Value* scaled_y = b.Mul(columns, op.Input("y"));
  const auto sum = [&](Value* terms) { return b.Reduce("ReduceSum", terms, {0}, false); };
  return {sum(Times(b, scaled_y, Transposed(b, weight))), sum(Times(b, b.Mul(columns, x), weight)),
          Times(b, Transposed(b, x), scaled_y), b.Unsqueeze(sum(g), {0})};
}

Values Solve(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  const bool has_vectors = op.Input("out")->rank() < x->rank();
  const auto matrix = [&](Value* v) { return has_vectors ? b.Unsqueeze(v, {-1}) : v; };
  Value* inverse = FindLowering("inverse")->lower(op, b).front();
  Value* for_y = Times(b, Transposed(b, inverse), matrix(op.Input("out_grad")));
  Value* for_x = b.Neg(Times(b, for_y, Transposed(b, matrix(op.Input("out")))));
  return {SummedLike(b, for_x, x),
          SummedLike(b, has_vectors ? b.Squeeze(for_y, {-1}) : for_y, op.Input("y"))};
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"addmm_grad", AddedProduct},
    {"bilinear_grad", Bilinear},
    {"bmm_grad", First<Matrices>},
    {"cross_grad", First<Cross>},
    {"det_grad", Determinant},
    {"dot_grad", First<Dot>},
    {"inverse_grad", Inverse},
    {"legacy.mul_grad", First<Flattened>},
    {"legacy.mul_double_grad", Second<Flattened>},
    {"linear_v2_grad", Linear},
    {"matmul_grad", First<Matrices>},
    {"matmul_double_grad", Second<Matrices>},
    {"matmul_triple_grad", Third<Matrices>},
    {"multiply_grad", First<Elementwise>},
    {"multiply_double_grad", Second<Elementwise>},
    {"multiply_triple_grad", Third<Elementwise>},
    {"mv_grad", First<Matrices>},
    {"solve_grad", Solve},
});

}  // namespace

Lowerings ProductGradientLowerings() { return kLowerings; }

}  // namespace p2o
