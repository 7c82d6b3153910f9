#include "engine/decompose/full_range.h"

#include <algorithm>
#include <limits>
#include <numbers>

#include "engine/ops/reshaping.h"

namespace p2o {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

Value* Magnitude(Builder& b, Value* x) { return b.Emit("Abs", {x}); }

// Whether each element is a length, a place or a small number.
bool IsModest(const Value* x) {
  const Node* source = x->producer();
  if (source &&
      (source->Is("ArgMax") || source->Is("ArgMin") || source->Is("NonZero") || source->Is("Shape")))
    return true;
  return x->elements && std::ranges::all_of(*x->elements, [](Dim element) {
           return element.is_symbol() || (element.is_number() && std::in_range<int32_t>(element.value()));
         });
}

Value* TanhSeriesBelow(Builder& b, Value* x, double bound, Value* otherwise) {
  Value* square = b.Mul(x, x);
  Value* series = b.Mul(b.Add(b.Mul(b.Sub(b.Mul(square, 2.0 / 15), 1.0 / 3), square), 1), x);
  return b.Where(b.Less(square, bound * bound), series, otherwise);
}

}  // namespace

Values SoftplusFormula(const Node& node, Builder& b) {
  Value* x = node.input(0);
  Value* rest = b.Emit("Log", {b.Add(b.Emit("Exp", {b.Neg(Magnitude(b, x))}), 1)});
  return b.Add(b.Max(x, 0), rest);
}

Values SoftmaxFormula(const Node& node, Builder& b) {
  Value* x = node.input(0);
  const int64_t axis = node.Int("axis", -1);
  Value* shifted = b.Sub(x, b.Reduce("ReduceMax", x, {axis}, true));
  Value* powers = b.Emit("Exp", {shifted});
  Value* sum = b.Reduce("ReduceSum", powers, {axis}, true);
  return node.Is("Softmax") ? b.Div(powers, sum) : b.Sub(shifted, b.Emit("Log", {sum}));
}

Values ClipByExtremes(const Node& node, Builder& b) {
  return b.Min(b.Max(node.input(0), node.input(1)), node.input(2));
}

Values IntegerMeanByDividing(const Node& node, Builder& b) {
  Value* x = node.input(0);
  if (IsFloat(x->dtype())) return {};
  Value* sum = b.Emit("ReduceSum", {b.Cast(x, DType::kInt64), node.input(1)}, node.attributes);
  Value* sums = b.Max(b.Emit("Size", {sum}), 1);
  return b.Cast(b.Div(sum, b.Max(b.Div(b.Emit("Size", {x}), sums), 1)), x->dtype());
}

Values CountFlagsInReals(const Node& node, Builder& b) {
  Value* x = node.input(0);
  const Node* cast = x->producer();
  if (!IsInteger(x->dtype()) || !cast || !cast->Is("Cast") || cast->input(0)->dtype() != DType::kBool)
    return {};
  if (x->fixed_size().value_or(kToEnd) > 1 << 24 || ByteSize(x->dtype()) < 4) return {};
  Value* reals = b.Cast(cast->input(0), DType::kFloat32);
  return b.Cast(b.Emit("CumSum", {reals, node.input(1)}, node.attributes), x->dtype());
}

Values IsInfByComparing(const Node& node, Builder& b) {
  Value* x = node.input(0);
  const bool positive = node.Int("detect_positive", 1) != 0;
  const bool negative = node.Int("detect_negative", 1) != 0;
  if (!positive && !negative) return {};
  return b.Equal(positive && negative ? Magnitude(b, x) : x, positive ? kInfinity : -kInfinity);
}

Values IntegerModByDividing(const Node& node, Builder& b) {
  Value* x = node.input(0);
  Value* y = node.input(1);
  if (IsFloat(x->dtype())) return {};
  Value* rest = b.Sub(x, b.Mul(b.Div(x, y), y));
  if (node.Int("fmod", 0) != 0) return rest;
  Value* negative_rest = b.Less(rest, 0);
  Value* positive_rest = b.Greater(rest, 0);
  Value* below = b.And(negative_rest, b.Greater(y, 0));
  Value* has_other_sign = b.Or(below, b.And(positive_rest, b.Less(y, 0)));
  return b.Where(has_other_sign, b.Add(rest, y), rest);
}

// From 2^52 on, every number is whole.
Values Float64Floor(const Node& node, Builder& b) {
  Value* x = node.input(0);
  Value* has_fraction = b.Less(Magnitude(b, x), 0x1p52);
  Value* whole = b.Cast(b.Cast(x, DType::kInt64), DType::kFloat64);
  return b.Where(has_fraction, b.Sub(whole, b.Cast(b.Greater(whole, x), DType::kFloat64)), x);
}

// The 16th root of any float64 fits float32. Then x / e^guess is 1 + r, whose logarithm is a short series.
Values Float64Log(const Node& node, Builder& b) {
  Value* x = node.input(0);
  Value* root = x;
  for (int i = 0; i < 4; ++i) root = b.Emit("Sqrt", {root});
  Value* guess = b.Mul(b.Cast(b.Emit("Log", {b.Cast(root, DType::kFloat32)}), DType::kFloat64), 16);
  Value* half = b.Emit("Exp", {b.Mul(guess, -0.5)});
  Value* r = b.Sub(b.Mul(b.Mul(x, half), half), 1);
  Value* series = b.Mul(b.Add(b.Mul(b.Sub(b.Div(r, 3), 0.5), r), 1), r);
  Value* is_finite = b.Less(Magnitude(b, guess), kInfinity);
  return b.Where(is_finite, b.Add(guess, series), guess);
}

// Near 0 the quotient cancels, and a series takes over.
Values Float64Tanh(const Node& node, Builder& b) {
  Value* x = node.input(0);
  Value* quotient = b.Sub(1, b.Div(2, b.Add(b.Emit("Exp", {b.Mul(x, 2)}), 1)));
  return TanhSeriesBelow(b, x, 0.01, quotient);
}

Values TanhNearZero(const Node& node, Builder& b) {
  return TanhSeriesBelow(b, node.input(0), 0.1, b.Emit("Tanh", node.inputs()));
}

Values SignKeepingNan(const Node& node, Builder& b) {
  Value* x = node.input(0);
  if (!IsFloat(x->dtype())) return {};
  Value* is_number = b.Equal(x, x);
  return b.Where(is_number, b.Emit("Sign", {x}), x);
}

Values PowKeepingOnes(const Node& node, Builder& b) {
  Value* x = node.input(0);
  Value* y = node.input(1);
  if (!IsFloat(x->dtype()) || y->AsReal().value_or(0) != 0) return {};
  Value* is_endless = b.Equal(Magnitude(b, b.Cast(y, x->dtype())), kInfinity);
  Value* base_is_one = b.Equal(b.Where(is_endless, Magnitude(b, x), x), 1);
  Value* is_one = b.Or(base_is_one, b.Equal(y, 0));
  return b.Where(is_one, 1, b.Pow(x, y));
}

Values IntegerPowerOfVector(const Node& node, Builder& b) {
  if (!IsInteger(node.input(0)->dtype()) || !node.output()->type.shape) return {};
  Values operands = node.inputs();
  for (Value*& x : operands) x = x->rank() == 0 ? b.Unsqueeze(x, {0}) : x;
  return WithRank(b, b.Emit("Pow", Broadcast(b, operands)), node.output()->rank());
}

Values WithinOneTurn(const Node& node, Builder& b) {
  Value* x = node.input(0);
  if (x->dtype() != DType::kFloat32) return {};
  Value* turn = b.Scalar(2 * std::numbers::pi, DType::kFloat64);
  return b.Emit(node.op,
                {b.Cast(b.Emit("Mod", {b.Cast(x, DType::kFloat64), turn}, {{"fmod", 1}}), x->dtype())});
}

Values OnExpandedOperands(const Node& node, Builder& b) {
  return b.Emit(node.op, Broadcast(b, node.inputs()));
}

Values WrappingCast(const Node& node, Builder& b) {
  Value* x = node.input(0);
  const DType dtype = node.output()->dtype();
  if (!IsInteger(x->dtype()) || !IsInteger(dtype) || x->dtype() == dtype) return {};
  if (ByteSize(dtype) > ByteSize(x->dtype()) || (dtype == DType::kInt32 && IsModest(x))) return {};
  const int64_t period = int64_t{1} << 8 * ByteSize(dtype);
  const int64_t below_zero = dtype == DType::kUint8 ? 0 : period / 2;
  Value* raised = b.Add(b.Cast(x, DType::kInt64), below_zero);
  return b.Cast(b.Sub(b.Emit("Mod", {raised, b.Int(period)}), below_zero), dtype);
}

void WidenFromHalf(Node& node, Builder& b) {
  Values inputs = node.inputs();
  for (Value*& input : inputs) input = input ? b.Cast(input, DType::kFloat32) : nullptr;
  Values results = b.EmitMany(node.op, inputs, node.attributes, node.outputs().size());
  for (size_t i = 0; i < results.size(); ++i) results[i] = b.Cast(results[i], node.output(i)->dtype());
  ReplaceNode(node, results);
}

}  // namespace p2o
