// The gamma distribution, and those that are drawn through it. All are computed in float64.

#include <numbers>

#include "engine/ops/math/elementary.h"
#include "engine/ops/random/families.h"
#include "engine/ops/random/noise.h"

namespace p2o {
namespace {

using enum DType;

// Enough for any count to be halved to nothing, and for a rejection never to last.
constexpr int64_t kMostPasses = 64;

Value* Log(Builder& b, Value* x) { return b.Emit("Log", {x}); }

Value* AnyAtAll(Builder& b, Value* flags) { return Any(b, flags, Indices(0, flags->rank())); }

// Draws gamma variates of one shape. Make it outside any loop: a runtime seeds a node by its place in its
// own graph, so like loops repeat each other's numbers. An offset that is drawn outside tells them apart.
class GammaSampler {
 public:
  GammaSampler(const Noise& noise, Builder& b, Value* shape)
      : noise_(noise), b_(b), shape_(shape), offsets_(Fractions(kFloat64)) {}

  // Marsaglia and Tsang's method, which needs an order of 1 or more.
  Value* Draw(Value* order) const {
    Value* base = b_.Sub(order, 1.0 / 3);
    Value* spread = b_.Div(1, b_.Emit("Sqrt", {b_.Mul(base, 9)}));
    const auto attempt = [&](Value* /*pass*/, const Values& carried) -> LoopStep {
      Value* sums = b_.Add(b_.Cast(Fractions(kFloat32), kFloat64), offsets_);  // These add the low digits.
      Value* fractions = b_.Where(b_.Greater(sums, 1), b_.Sub(sums, 1), sums);
      const auto fraction = [&](int64_t index) { return b_.Gather(fractions, b_.Int(index)); };
      Value* normal = b_.Mul(b_.Emit("Sqrt", {b_.Mul(Log(b_, fraction(0)), -2)}),
                             b_.Emit("Sin", {b_.Mul(fraction(1), 2 * std::numbers::pi)}));
      Value* root = b_.Add(b_.Mul(normal, spread), 1);
      Value* cube = b_.Mul(b_.Mul(root, root), root);
      // A negative cube makes the bound NaN, and so is rejected.
      Value* bound =
          b_.Add(b_.Mul(b_.Mul(normal, normal), 0.5), b_.Mul(base, b_.Add(b_.Sub(1, cube), Log(b_, cube))));
      Value* is_open = b_.And(carried[1], b_.Not(b_.Less(Log(b_, fraction(2)), bound)));
      return {.condition = AnyAtAll(b_, is_open),
              .carried = {b_.Where(carried[1], b_.Mul(base, cube), carried[0]), is_open}};
    };
    return b_.Loop(b_.Int(kMostPasses), nullptr, {order, b_.Equal(order, order)}, attempt)[0];
  }

 private:
  Value* Fractions(DType dtype) const { return noise_.Uniform(b_.Concat({b_.Ints({3}), shape_}), dtype); }

  const Noise& noise_;
  Builder& b_;
  Value* shape_;
  Value* offsets_;
};

// A variate of the next order, times a power of a uniform one, serves for any positive order.
Value* Gamma(const Noise& noise, Builder& b, Value* order) {
  order = b.Cast(order, kFloat64);
  Value* shape = b.ShapeOf(order);
  Value* next = GammaSampler(noise, b, shape).Draw(b.Add(order, 1));
  return b.Mul(next, b.Pow(noise.Uniform(shape, kFloat64), b.Div(1, order)));
}

// How many of `count` uniform points lie below `chance`. Their median has a beta distribution, and settles
// half of them in each pass.
Value* Successes(const Noise& noise, Builder& b, Value* count, Value* chance) {
  const GammaSampler sampler(noise, b, b.Concat({b.Ints({2}), b.ShapeOf(count)}));
  const auto halve = [&](Value* /*pass*/, const Values& carried) -> LoopStep {
    Value* open = carried[1];
    Value* level = carried[2];
    Value* lower = b.Div(open, 2);
    Value* upper = b.Max(b.Sub(b.Sub(open, lower), 1), 0);
    Value* orders = b.Add(b.Concat({b.Unsqueeze(lower, {0}), b.Unsqueeze(upper, {0})}), 1);
    Value* gammas = sampler.Draw(b.Cast(orders, kFloat64));
    Value* median = b.Div(b.Gather(gammas, b.Int(0)), b.Reduce("ReduceSum", gammas, {0}, false));
    Value* is_below = b.Less(median, level);
    open = b.Where(is_below, upper, lower);
    return {
        .condition = AnyAtAll(b, b.Greater(open, 0)),
        .carried = {b.Add(carried[0], b.Where(is_below, b.Sub(carried[1], upper), 0)), open,
                    b.Where(is_below, b.Div(b.Sub(level, median), b.Sub(1, median)), b.Div(level, median))}};
  };
  return b.Loop(b.Int(kMostPasses), nullptr, {b.Full(b.ShapeOf(count), 0, kInt64), b.Max(count, 0), chance},
                halve)[0];
}

Values StandardGamma(const Op& op, Builder& b) {
  Value* order = op.Input("x");
  return b.Cast(Gamma(Noise(op, b), b, order), order->dtype());
}

Values Dirichlet(const Op& op, Builder& b) {
  Value* order = op.Input("alpha");
  Value* gammas = Gamma(Noise(op, b), b, order);
  return b.Cast(b.Div(gammas, b.Reduce("ReduceSum", gammas, {-1}, true)), order->dtype());
}

Values Binomial(const Op& op, Builder& b) {
  return Successes(Noise(op, b), b, b.Cast(op.Input("count"), kInt64), b.Cast(op.Input("prob"), kFloat64));
}

// The arrivals of a Poisson process before a given one lie uniformly. That one is chosen so late that it
// comes within the rate's time less than once in 10^20 draws.
Values Poisson(const Op& op, Builder& b) {
  const Noise noise(op, b);
  Value* x = op.Input("x");
  Value* rate = b.Cast(x, kFloat64);
  Value* earlier = b.Cast(b.Add(b.Add(rate, b.Mul(b.Emit("Sqrt", {rate}), 10)), 30), kInt64);
  Value* time = GammaSampler(noise, b, b.ShapeOf(x)).Draw(b.Cast(b.Add(earlier, 1), kFloat64));
  return b.Cast(Successes(noise, b, earlier, b.Div(rate, time)), x->dtype());
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"binomial", Binomial},
    {"dirichlet", Dirichlet},
    {"poisson", Poisson},
    {"standard_gamma", StandardGamma},
});

}  // namespace

Lowerings GammaLowerings() { return kLowerings; }

}  // namespace p2o
