#include "engine/decompose/large_integers.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/decompose/integer_reductions.h"
#include "engine/decompose/magnitudes.h"
#include "engine/decompose/math.h"
#include "engine/graph/rearrangement.h"
#include "engine/graph/traits.h"

namespace p2o {
namespace {

using enum DType;

bool IsWide(const Value* x) {
  constexpr int64_t kMostLoaded = 1 << 20;
  if (!x || !x->constant || x->dtype() != kInt64 || x->constant->size() > kMostLoaded) return false;
  return !std::ranges::all_of(x->constant->Ints(), [](int64_t n) { return std::in_range<int32_t>(n); });
}

// A node with a wide constant stays as it is, so that it can be refused.
bool NeedsCare(const Node& node) {
  return std::ranges::any_of(node.inputs(), MayBeLarge) && !HasWideConstant(node);
}

// Rounding keeps the order of two numbers, unless both are large.
bool MayRoundAlike(const Value* x, const Value* y) { return MayBeLarge(x) && MayBeLarge(y); }

bool OnlyBoundsSlices(const Value* x, int& steps_left) {
  return std::ranges::all_of(x->uses(), [&](const Use& use) {
    const Node& user = *use.node;
    if (user.Is("Slice") && use.slot > 0) return true;
    const bool passes_on = user.Is("Where") || OnlyReshapes(user) || !MovedOperands(user).empty();
    if (!passes_on || user.outputs().size() != 1 || --steps_left <= 0) return false;
    return OnlyBoundsSlices(user.output(), steps_left);
  });
}

// Whether the result is the same for any number past int32 in the place of `bound`.
bool StandsForNoBound(const Node& node, const Value* bound, size_t slot) {
  const std::vector<int64_t> numbers = bound->constant->Ints();
  if (node.Is("Min") || (node.Is("Clip") && slot == 2)) return std::ranges::min(numbers) >= INT32_MIN;
  if (node.Is("Max") || (node.Is("Clip") && slot == 1)) return std::ranges::max(numbers) <= INT32_MAX;
  if (Has(node, Trait::kCompares)) return true;
  int steps_left = 8;
  return (node.Is("Where") || !MovedOperands(node).empty()) && OnlyBoundsSlices(node.output(), steps_left);
}

}  // namespace

Value* ExactlyLess(Builder& b, Value* x, Value* y) {
  if (!MayRoundAlike(x, y)) return b.Less(x, y);
  Value* near_x = b.Cast(x, kFloat32);
  Value* near_y = b.Cast(y, kFloat32);
  return b.Or(b.Less(near_x, near_y), b.And(b.Equal(near_x, near_y), b.Less(b.Sub(x, y), 0)));
}

Value* ExactlyEqual(Builder& b, Value* x, Value* y) {
  return MayRoundAlike(x, y) ? b.Equal(b.Sub(x, y), 0) : b.Equal(x, y);
}

Values CompareLargeIntegers(const Node& node, Builder& b) {
  Value* x = node.input(0);
  Value* y = node.input(1);
  if (!MayRoundAlike(x, y) || HasWideConstant(node)) return {};
  if (node.Is("Equal")) return ExactlyEqual(b, x, y);
  if (node.Is("Greater") || node.Is("LessOrEqual")) std::swap(x, y);
  Value* is_less = ExactlyLess(b, x, y);
  return node.op.ends_with("OrEqual") ? b.Not(is_less) : is_less;
}

// Two estimates give the nearest quotient, and the sign of what it leaves says whether that is one too far.
Values DivideLargeIntegers(const Node& node, Builder& b) {
  if (!NeedsCare(node) || (node.Is("Div") ? !MayBeLarge(node.input(0)) : LooksLikeHash(node))) return {};
  constexpr double kLargestEstimate = 0x1p31 - 128;
  Value* x = b.Cast(node.input(0), kInt32);
  Value* y = b.Cast(node.input(1), kInt32);
  Value* near_x = b.Cast(x, kFloat32);
  Value* near_y = b.Cast(y, kFloat32);
  Value* inverse = b.Emit("Reciprocal", {near_y});
  const auto rest_of = [&](Value* quotient) { return b.Sub(x, b.Mul(quotient, y)); };
  Value* quotient = b.Cast(b.Clip(b.Mul(near_x, inverse), -kLargestEstimate, kLargestEstimate), kInt32);
  Value* missing = b.Emit("Round", {b.Mul(b.Cast(rest_of(quotient), kFloat32), inverse)});
  quotient = b.Add(quotient, b.Cast(missing, kInt32));

  const bool rounds_down = node.Is("Mod") && node.Int("fmod", 0) == 0;
  Value* near_rest = b.Cast(rest_of(quotient), kFloat32);
  Value* excess = b.Cast(b.Less(b.Mul(near_rest, rounds_down ? near_y : near_x), 0), kInt32);
  if (!rounds_down) excess = b.Mul(excess, b.Cast(b.Emit("Sign", {b.Mul(near_x, near_y)}), kInt32));
  quotient = b.Sub(quotient, excess);
  return b.Cast(node.Is("Div") ? quotient : rest_of(quotient), node.output()->dtype());
}

Values SelectLargeIntegers(const Node& node, Builder& b) {
  if (!NeedsCare(node)) return {};
  Value* flags = b.Cast(node.input(0), node.output()->dtype());
  return b.Add(b.Mul(flags, node.input(1)), b.Mul(b.Sub(1, flags), node.input(2)));
}

Values BoundLargeIntegers(const Node& node, Builder& b) {
  if (!NeedsCare(node)) return {};
  if (node.Is("Relu")) return b.Max(node.input(0), 0);
  return node.Is("Clip") ? ClipOtherTypes(node, b) : IntegerExtreme(node, b);
}

// ArgMax and ArgMin compare the integers themselves.
Values PickLargeInteger(const Node& node, Builder& b) {
  Value* x = node.input(0);
  if (!MayBeLarge(x) || !x->type.shape) return {};
  const auto axes = node.input(1) ? node.input(1)->AsInts() : Indices(0, x->rank());
  if (!axes || axes->empty()) return {};
  for (const int64_t axis : *axes) {
    const Attributes along = {{"axis", x->Axis(axis)}};
    x = b.Emit("GatherElements", {x, b.Emit(node.Is("ReduceMax") ? "ArgMax" : "ArgMin", {x}, along)}, along);
  }
  return node.Int("keepdims", 1) != 0 ? x : b.Squeeze(x, *axes);
}

Values SumLargeIntegers(const Node& node, Builder& b) {
  return MayBeLarge(node.output()) ? RunningSum(node, b) : Values();
}

Values SmallIntegersAsReals(const Node& node, Builder& b) {
  if (!IsInteger(node.input(0)->dtype()) || std::ranges::any_of(node.inputs(), MayBeLarge)) return {};
  if (MayBeLarge(node.output())) return {};
  Values inputs = node.inputs();
  for (Value*& x : std::span(inputs).first(node.Is("MatMul") ? 2 : 1)) x = b.Cast(x, kFloat32);
  return b.Cast(b.Emit(node.op, inputs, node.attributes), node.output()->dtype());
}

Values IntegerPowerByProducts(const Node& node, Builder& b) {
  Value* base = node.input(0);
  const double exponent = node.input(1)->AsReal().value_or(0);
  if (!IsInteger(base->dtype()) || exponent < 1 || exponent > 64 || exponent != std::floor(exponent) ||
      base->type.shape != node.output()->type.shape) {
    return {};
  }
  Value* power = base;
  for (int factors = 1; factors < static_cast<int>(exponent); ++factors) power = b.Mul(power, base);
  return power;
}

bool HasWideConstant(const Node& node) {
  if (node.Is("Slice")) return IsWide(node.input(0));
  const auto* fill = node.Is("ConstantOfShape") ? node.Find<Tensor>("value") : nullptr;
  if (fill && fill->dtype() == kInt64) return !std::in_range<int32_t>(fill->Ints().at(0));
  return std::ranges::any_of(node.inputs(), IsWide);
}

Values ClampWideBounds(const Node& node, Builder& b) {
  if (!node.domain.empty() || node.outputs().size() != 1 || !node.bodies.empty()) return {};
  Values inputs = node.inputs();
  const size_t slots = node.Is("Slice") ? 1 : inputs.size();
  for (size_t slot = 0; slot < slots; ++slot) {
    if (!IsWide(inputs[slot]) || !StandsForNoBound(node, inputs[slot], slot)) continue;
    const Tensor& bound = *inputs[slot]->constant;
    std::vector<int64_t> numbers = bound.Ints();
    for (int64_t& number : numbers) number = std::clamp<int64_t>(number, INT32_MIN, INT32_MAX);
    inputs[slot] = b.Constant(Tensor::FromInts(kInt64, bound.shape(), numbers));
  }
  return inputs == node.inputs() ? Values() : b.Emit(node.op, inputs, node.attributes);
}

bool LooksLikeHash(const Node& node) {
  if (node.output()->dtype() != kInt64) return false;
  const auto is_large_constant = [](const Value* x) { return x->AsInts() && Magnitude(x) >= 0x1p16; };
  const Value* x = node.input(0);
  const Value* y = node.input(1);
  if (node.Is("Mod")) return is_large_constant(y) && Magnitude(x) > 16 * kUnknownMagnitude;
  if (x->constant) std::swap(x, y);
  return is_large_constant(y) && Magnitude(x) >= kUnknownMagnitude;
}

}  // namespace p2o
