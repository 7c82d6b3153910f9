#include "engine/graph/arithmetic.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "engine/graph/rearrangement.h"

namespace p2o {
namespace {

using MaybeInt = std::optional<int64_t>;

// Reals are computed as doubles and rounded once, which for the basic operations gives a float's exact
// result.
struct Rule {
  std::string_view op;
  double (*real)(double, double);
  MaybeInt (*integer)(int64_t, int64_t);
};

MaybeInt Wrapped(uint64_t value) { return static_cast<int64_t>(value); }
uint64_t Bits(int64_t value) { return static_cast<uint64_t>(value); }
bool Divides(int64_t a, int64_t b) { return b != 0 && (a != INT64_MIN || b != -1); }

template <typename Compare>
constexpr Rule Comparison(std::string_view op) {
  return {op, [](double a, double b) -> double { return Compare()(a, b); },
          [](int64_t a, int64_t b) -> MaybeInt { return Compare()(a, b); }};
}

constexpr auto kRules = std::to_array<Rule>({
    {"Add", [](double a, double b) { return a + b; },
     [](int64_t a, int64_t b) { return Wrapped(Bits(a) + Bits(b)); }},
    {"Sub", [](double a, double b) { return a - b; },
     [](int64_t a, int64_t b) { return Wrapped(Bits(a) - Bits(b)); }},
    {"Mul", [](double a, double b) { return a * b; },
     [](int64_t a, int64_t b) { return Wrapped(Bits(a) * Bits(b)); }},
    {"Div", [](double a, double b) { return a / b; },
     [](int64_t a, int64_t b) { return Divides(a, b) ? MaybeInt(a / b) : std::nullopt; }},
    // The two kinds of Mod agree where nothing is negative.
    {"Mod", nullptr, [](int64_t a, int64_t b) { return a >= 0 && b > 0 ? MaybeInt(a % b) : std::nullopt; }},
    {"Min", [](double a, double b) { return std::isnan(a) || a < b ? a : b; },
     [](int64_t a, int64_t b) { return MaybeInt(std::min(a, b)); }},
    {"Max", [](double a, double b) { return std::isnan(a) || a > b ? a : b; },
     [](int64_t a, int64_t b) { return MaybeInt(std::max(a, b)); }},
    {"Neg", [](double a, double) { return -a; }, [](int64_t a, int64_t) { return Wrapped(0 - Bits(a)); }},
    {"Abs", [](double a, double) { return std::abs(a); },
     [](int64_t a, int64_t) { return Wrapped(a < 0 ? 0 - Bits(a) : Bits(a)); }},
    {"Pow", [](double a, double b) { return std::pow(a, b); }, nullptr},
    {"Sqrt", [](double a, double) { return std::sqrt(a); }, nullptr},
    {"Reciprocal", [](double a, double) { return 1 / a; }, nullptr},
    {"Floor", [](double a, double) { return std::floor(a); }, nullptr},
    {"Ceil", [](double a, double) { return std::ceil(a); }, nullptr},
    {"Exp", [](double a, double) { return std::exp(a); }, nullptr},
    {"Log", [](double a, double) { return std::log(a); }, nullptr},
    {"Sin", [](double a, double) { return std::sin(a); }, nullptr},
    {"Cos", [](double a, double) { return std::cos(a); }, nullptr},
    {"Not", nullptr, [](int64_t a, int64_t) { return MaybeInt(!a); }},
    Comparison<std::logical_and<>>("And"),
    Comparison<std::logical_or<>>("Or"),
    Comparison<std::not_equal_to<>>("Xor"),
    Comparison<std::equal_to<>>("Equal"),
    Comparison<std::less<>>("Less"),
    Comparison<std::greater<>>("Greater"),
    Comparison<std::less_equal<>>("LessOrEqual"),
    Comparison<std::greater_equal<>>("GreaterOrEqual"),
});

// An operand's elements, broadcast to the result's shape.
template <typename T>
std::vector<T> Spread(const Node& node, size_t slot, std::vector<T> (Tensor::*load)() const) {
  const Tensor& tensor = *node.input(slot)->constant;
  const std::vector<T> values = (tensor.*load)();
  std::vector<T> spread;
  for (const int64_t i : BroadcastIndices(tensor.shape(), *node.output()->fixed_shape()))
    spread.push_back(values[i]);
  return spread;
}

std::optional<Tensor> Cast(const Tensor& x, DType to) {
  if (!IsFloat(x.dtype())) return Tensor::FromInts(to, x.shape(), x.Ints());
  const std::vector<double> reals = x.Reals();
  Tensor result = Tensor::FromReals(to, x.shape(), reals);
  const auto fits = [](double real, double integer) { return std::trunc(real) == integer; };
  if (IsInteger(to) && !std::ranges::equal(reals, result.Reals(), fits)) return std::nullopt;
  return result;
}

template <typename T>
std::vector<T> Select(const Node& node, std::vector<T> (Tensor::*load)() const) {
  const std::vector<int64_t> condition = Spread(node, 0, &Tensor::Ints);
  std::vector<T> chosen = Spread(node, 1, load);
  const std::vector<T> otherwise = Spread(node, 2, load);
  for (size_t i = 0; i < chosen.size(); ++i) chosen[i] = condition[i] ? chosen[i] : otherwise[i];
  return chosen;
}

}  // namespace

std::optional<Tensor> ComputeElementwise(const Node& node) {
  const DType dtype = node.output()->dtype();
  const std::vector<int64_t> shape = *node.output()->fixed_shape();
  if (node.op == "Cast") return Cast(*node.input(0)->constant, dtype);
  if (node.op == "Clip" && IsFloat(dtype) && node.input(1) && node.input(2)) {
    const double low = node.input(1)->constant->Reals().at(0);
    const double high = node.input(2)->constant->Reals().at(0);
    std::vector<double> values = node.input(0)->constant->Reals();
    for (double& value : values) value = std::min(std::max(value, low), high);
    return Tensor::FromReals(dtype, shape, values);
  }
  if (node.op == "Where") {
    return IsFloat(dtype) ? Tensor::FromReals(dtype, shape, Select(node, &Tensor::Reals))
                          : Tensor::FromInts(dtype, shape, Select(node, &Tensor::Ints));
  }
  const auto* rule = std::ranges::find(kRules, node.op, &Rule::op);
  if (rule == kRules.end() || node.inputs().size() > 2) return std::nullopt;
  if (node.inputs().size() == 1 && (node.op == "Min" || node.op == "Max")) return node.input(0)->constant;
  const size_t second = node.inputs().size() - 1;
  if (IsFloat(node.input(0)->dtype())) {
    if (!rule->real) return std::nullopt;
    std::vector<double> a = Spread(node, 0, &Tensor::Reals);
    std::ranges::transform(a, Spread(node, second, &Tensor::Reals), a.begin(), rule->real);
    return Tensor::FromReals(dtype, shape, a);
  }
  if (!rule->integer) return std::nullopt;
  std::vector<int64_t> a = Spread(node, 0, &Tensor::Ints);
  const std::vector<int64_t> b = Spread(node, second, &Tensor::Ints);
  for (size_t i = 0; i < a.size(); ++i) {
    const MaybeInt result = rule->integer(a[i], b[i]);
    if (!result) return std::nullopt;
    a[i] = *result;
  }
  return Tensor::FromInts(dtype, shape, a);
}

}  // namespace p2o
