#include "engine/passes/rewriting.h"

// Finds (x - mean(x)) / sqrt(mean((x - mean(x))^2) + epsilon) over the last axes. The scale and the bias that
// follow are folded into the new node by another pass.

namespace p2o {
namespace {

struct Mean {
  Value* x;
  int64_t first_axis;  // It covers all from this one on.

  bool operator==(const Mean&) const = default;
};

std::optional<Mean> OverLastAxes(const Node* reduce) {
  if (!reduce || reduce->Int("keepdims", 1) != 1 || !reduce->input(1) || !reduce->input(0)->type.shape)
    return std::nullopt;
  Value* x = reduce->input(0);
  const std::optional<std::vector<int64_t>> axes = reduce->input(1)->AsInts();
  if (!axes || axes->empty() || *axes != Indices(x->rank() - std::ssize(*axes), x->rank()))
    return std::nullopt;
  return Mean{x, axes->front()};
}

// The lengths of the axes that a mean covers, if they are fixed and few enough for a scale to be held.
std::optional<std::vector<int64_t>> CoveredShape(const Mean& mean, int64_t& count) {
  constexpr int64_t kMostElements = 1 << 16;
  std::optional<std::vector<int64_t>> shape = AsNumbers(std::span(mean.x->shape()).subspan(mean.first_axis));
  count = 1;
  for (const int64_t length : shape.value_or(std::vector<int64_t>())) {
    if (length == 0 || length > kMostElements / count) return std::nullopt;
    count *= length;
  }
  return shape;
}

// Also as a sum divided by the count, which is how paddle.var is saved.
std::optional<Mean> AsMean(const Value* value) {
  if (const auto mean = OverLastAxes(ProducerOf(value, "ReduceMean"))) return mean;
  const Node* quotient = ProducerOf(value, "Div");
  const auto sum = quotient ? OverLastAxes(ProducerOf(quotient->input(0), "ReduceSum")) : std::nullopt;
  int64_t count = 0;
  return sum && CoveredShape(*sum, count) && quotient->input(1)->AsReal() == count ? sum : std::nullopt;
}

// The mean that `value` has taken from its operand.
std::optional<Mean> AsCentred(const Value* value) {
  const Node* difference = ProducerOf(value, "Sub");
  const std::optional<Mean> mean = difference ? AsMean(difference->input(1)) : std::nullopt;
  return mean && mean->x == difference->input(0) ? mean : std::nullopt;
}

const Value* BaseOfPower(const Value* value, double exponent) {
  const Node* power = ProducerOf(value, "Pow");
  return power && power->input(1)->AsReal() == exponent ? power->input(0) : nullptr;
}

const Value* Squared(const Value* value) {
  const Node* product = ProducerOf(value, "Mul");
  return product && product->input(0) == product->input(1) ? product->input(0) : BaseOfPower(value, 2);
}

const Value* UnderRoot(const Value* value) {
  const Node* root = ProducerOf(value, "Sqrt");
  return root ? root->input(0) : BaseOfPower(value, 0.5);
}

const Value* UnderInverseRoot(const Value* value) {
  if (const Node* inverse = ProducerOf(value, "Reciprocal")) return UnderRoot(inverse->input(0));
  const Node* quotient = ProducerOf(value, "Div");
  return quotient && quotient->input(0)->AsReal() == 1 ? UnderRoot(quotient->input(1))
                                                       : BaseOfPower(value, -0.5);
}

Values Fused(const Node& node, const Value* centred, const Value* spread, Builder& b) {
  const Node* sum = ProducerOf(spread, "Add");
  const std::optional<ConstantOperand> terms = sum ? SplitOperands(*sum) : std::nullopt;
  const std::optional<double> epsilon = terms ? terms->constant->AsReal() : std::nullopt;
  const std::optional<Mean> variance = epsilon > 0 ? AsMean(terms->variable) : std::nullopt;
  const std::optional<Mean> mean = variance ? AsCentred(centred) : std::nullopt;
  if (!mean || variance->first_axis != mean->first_axis || AsCentred(Squared(variance->x)) != mean) return {};
  int64_t count = 0;
  const std::optional<std::vector<int64_t>> shape = CoveredShape(*mean, count);
  if (!shape || !HaveSameType(mean->x, node.output())) return {};
  if (!b.model().ReserveMemory(count * ByteSize(DType::kFloat32))) return {};
  const std::string one = Tensor::FromInts(DType::kFloat32, {}, std::vector<int64_t>{1}).Load();
  Value* ones = b.Constant({DType::kFloat32, *shape, RepeatedBytes(one, count * std::ssize(one))});
  return b.Emit("LayerNormalization", {mean->x, ones},
                {{"axis", mean->first_axis - mean->x->rank()}, {"epsilon", *epsilon}});
}

}  // namespace

bool FuseLayerNormalization(Model& model) {
  return Rewrite(model, [](Node& node, Builder& b) -> Values {
    if (node.output()->dtype() != DType::kFloat32) return {};
    if (node.Is("Div")) return Fused(node, node.input(0), UnderRoot(node.input(1)), b);
    if (!node.Is("Mul")) return {};
    const Values fused = Fused(node, node.input(0), UnderInverseRoot(node.input(1)), b);
    return fused.empty() ? Fused(node, node.input(1), UnderInverseRoot(node.input(0)), b) : fused;
  });
}

}  // namespace p2o
