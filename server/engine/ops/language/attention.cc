#include "engine/ops/language/attention.h"

#include <limits>

#include "engine/ops/math/elementary.h"
#include "engine/ops/network/widening.h"
#include "engine/ops/reshaping.h"

namespace p2o {
namespace {

constexpr double kHidden = -std::numeric_limits<double>::infinity();

struct Scores {
  Value* values;   // [batch, heads, queries, keys]
  Value* is_seen;  // Broadcasts to [batch, queries, heads, 1]. Null if every query sees a key.
};

Value* ScaledProducts(Builder& b, const Attention& a) {
  Value* q = Widened(b, a.q);
  Value* k = RepeatedForHeads(b, b.Cast(a.k, q->dtype()), 2, q);
  Value* products = b.Emit("MatMul", {SwapHeadsAndTokens(b, q), b.Transpose(k, {0, 2, 3, 1})});
  Value* scores = a.scale ? b.Mul(products, *a.scale)
                          : b.Div(products, b.Emit("Sqrt", {b.Cast(b.AsScalar(b.Length(q, 3)), q->dtype())}));
  return a.soft_cap > 0 ? b.Mul(b.Emit("Tanh", {b.Div(scores, a.soft_cap)}), a.soft_cap) : scores;
}

Scores MaskedScores(Builder& b, Attention a) {
  Value* scores = ScaledProducts(b, a);
  const bool may_hide_all = a.bias || a.visible;
  if (a.is_causal) a.Restrict(b, b.Less(a.Distances(b), 1));
  if (!a.bias && !a.visible) return {scores, nullptr};
  // Not by Where: OpenVINO cannot compile attention beside a choice of two scalars.
  Value* mask = a.bias ? b.Cast(a.bias, scores->dtype())
                       : b.Gather(b.Reals({kHidden, 0}, scores->dtype()), b.Cast(a.visible, DType::kInt32));
  if (a.bias && a.visible) mask = b.Where(a.visible, mask, kHidden);
  if (!may_hide_all) return {b.Add(scores, mask), nullptr};
  // Such a row's softmax would be NaN, which the next layer would spread to every token.
  mask = WithRank(b, mask, 4);
  Value* is_seen = Any(b, b.Greater(mask, kHidden), {3}, true);
  return {b.Add(scores, b.Where(is_seen, mask, 0)), SwapHeadsAndTokens(b, is_seen)};
}

}  // namespace

Value* Attention::Distances(Builder& b) const { return DiagonalNumbers(b, b.Length(q, 1), b.Length(k, 1)); }

void Attention::TakeCornerAsBias(Builder& b, Value* mask) {
  if (mask) bias = b.Slice(mask, {-2, -1}, {0, 0}, b.Concat({b.Length(q, 1), b.Length(k, 1)}));
}

Value* Attend(Builder& b, const Attention& attention) {
  const auto [scores, is_seen] = MaskedScores(b, attention);
  Value* v = RepeatedForHeads(b, b.Cast(attention.v, scores->dtype()), 2, attention.q);
  Value* weights = b.Emit("Softmax", {scores}, {{"axis", -1}});
  Value* y = SwapHeadsAndTokens(b, b.Emit("MatMul", {weights, SwapHeadsAndTokens(b, v)}));
  return b.Cast(is_seen ? b.Where(is_seen, y, 0) : y, attention.q->dtype());
}

Value* LogSumExp(Builder& b, const Attention& attention) {
  const auto [scores, is_seen] = MaskedScores(b, attention);
  Value* largest = b.Reduce("ReduceMax", scores, {3}, true);
  Value* sums = b.Reduce("ReduceSum", b.Emit("Exp", {b.Sub(scores, largest)}), {3}, true);
  Value* y = SwapHeadsAndTokens(b, b.Add(b.Emit("Log", {sums}), largest));
  return b.Squeeze(is_seen ? b.Where(is_seen, y, kHidden) : y, {3});
}

Value* RepeatedForHeads(Builder& b, Value* x, int64_t axis, Value* q) {
  const Dim own = x->dim(axis);
  const Dim wanted = q->dim(2);
  if (own == wanted) return x;
  if (own == 0 || (own.is_number() && wanted.is_number() && wanted.value() % own.value() != 0)) {
    throw MalformedGraph(
        Format("the heads of {} do not divide those of {}", ToString(x->type), ToString(q->type)));
  }
  Value* heads = b.Length(q, 2);
  Value* copies =
      b.Concat({b.Div(heads, b.Length(x, axis)), b.Ints(std::vector<int64_t>(x->rank() - axis - 1, 1))});
  return b.Reshape(b.Expand(b.Unsqueeze(x, {axis + 1}), copies),
                   b.Concat({b.Ints(std::vector<int64_t>(axis, 0)), heads, b.ShapeOf(x, axis + 1, kToEnd)}));
}

Value* SwapHeadsAndTokens(Builder& b, Value* x) { return b.Transpose(x, {0, 2, 1, 3}); }

Value* JoinHeads(Builder& b, Value* x) { return MergeAxes(b, x, 2, 4); }

Value* PerSample(Builder& b, Value* numbers) {
  return b.Unsqueeze(b.AsVector(b.Cast(numbers, DType::kInt64)), {1, 2, 3});
}

}  // namespace p2o
