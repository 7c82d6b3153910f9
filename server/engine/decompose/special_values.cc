#include "engine/decompose/special_values.h"

#include <algorithm>
#include <array>
#include <limits>

#include "engine/graph/traits.h"

namespace p2o {
namespace {

bool ComesFrom(const Node& node, std::string_view op) { return node.origin && node.origin->op == op; }

// The node again, under its name.
Value* Again(Node& node, Builder& b, const Values& inputs) {
  Value* result = b.Emit(node.op, inputs, node.attributes);
  if (result->producer()) result->producer()->name = node.name;
  return result;
}

bool IsMean(const Value* x) {
  const Node* node = x->producer();
  return node && (node->Is("ReduceMean") || (node->Is("Cast") && IsMean(node->input(0))));
}

// The reduced axes that are free or empty.
std::vector<int64_t> AxesThatMayBeEmpty(const Node& reduction) {
  const Value* x = reduction.input(0);
  std::vector<int64_t> axes = reduction.input(1)->AsInts().value_or(std::vector<int64_t>());
  std::erase_if(axes, [&](int64_t axis) { return x->dim(axis).is_number() && x->dim(axis) != 0; });
  return axes;
}

bool IsRawData(const Value* x, int& steps_left) {
  const Node* source = x->producer();
  if (!source) return !x->constant;
  if (--steps_left < 0 || Has(*source, Trait::kBounded | Trait::kWithinOne)) return false;
  if (Has(*source, Trait::kReshapes | Trait::kRearranges | Trait::kSelects))
    return IsRawData(source->input(0), steps_left);
  const auto is_plain = [&](const Value* y) { return !y || y->constant || IsRawData(y, steps_left); };
  return Has(*source, Trait::kElementwise | Trait::kBroadcasts) &&
         std::ranges::all_of(source->inputs(), is_plain);
}

}  // namespace

bool MustKeepNan(const Node& extreme) {
  const auto is_number = [](const Value* x) { return x->AsReal().has_value(); };
  return (ComesFrom(extreme, "maximum") || ComesFrom(extreme, "minimum")) &&
         IsFloat(extreme.output()->dtype()) && std::ranges::none_of(extreme.inputs(), is_number);
}

// Which operand's NaN is lost depends on how they broadcast.
void KeepNan(Node& extreme, Builder& b) {
  Value* result = Again(extreme, b, extreme.inputs());
  for (Value* x : extreme.inputs()) result = b.Where(b.Emit("IsNaN", {x}), x, result);
  ReplaceNode(extreme, result);
}

bool MayTakeZeroOrInfinity(const Node& root) {
  const auto is_rsqrt = [](const Use& use) { return ComesFrom(*use.node, "rsqrt"); };
  const bool is_shared = std::ranges::any_of(root.output()->uses(), is_rsqrt);
  const Node* sum = root.input(0)->producer();
  return root.input(0)->dtype() != DType::kFloat64 && (!ComesFrom(root, "sqrt") || is_shared) &&
         !(sum && sum->Is("Add") && std::ranges::any_of(sum->inputs(), IsMean));
}

// Only those two, and NaN, are not below twice their magnitude. Where keeps a zero's sign in its last
// operand.
void PassZeroAndInfinity(Node& root, Builder& b) {
  Value* x = root.input(0);
  Value* magnitude = b.Emit("Abs", {x});
  Value* is_ordinary = b.Less(x, b.Add(magnitude, magnitude));
  ReplaceNode(root, b.Where(is_ordinary, Again(root, b, {x}), x));
}

void RootInFloat64(Node& root, Builder& b) {
  Value* x = root.input(0);
  ReplaceNode(root, b.Cast(Again(root, b, {b.Cast(x, DType::kFloat64)}), x->dtype()));
}

bool MayBeExtremeOfNothing(const Node& extreme) {
  const auto is_origin = [&](const char* op) { return ComesFrom(extreme, op); };
  return std::ranges::any_of(std::array{"dist", "histogram", "log_softmax", "logsumexp", "p_norm", "softmax"},
                             is_origin) &&
         IsFloat(extreme.output()->dtype()) && extreme.input(1) && !AxesThatMayBeEmpty(extreme).empty();
}

void AppendNeutral(Node& extreme, Builder& b) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  Value* x = extreme.input(0);
  std::vector<int64_t> pads(2 * x->rank());
  for (const int64_t axis : AxesThatMayBeEmpty(extreme)) pads[x->rank() + x->Axis(axis)] = 1;
  Value* neutral = b.Scalar(extreme.Is("ReduceMax") ? -kInfinity : kInfinity, x->dtype());
  extreme.SetInput(0, b.Emit("Pad", {x, b.Ints(pads), neutral}));
}

bool NormalizesRawData(const Node& norm) {
  int steps_left = 16;
  const Value* x = norm.input(0);
  return x->dtype() == DType::kFloat32 && x->type.shape && norm.outputs().size() == 1 &&
         IsRawData(x, steps_left);
}

void CentreFirst(Node& norm, Builder& b) {
  Value* x = norm.input(0);
  const std::vector<int64_t> axes = Indices(x->Axis(norm.Int("axis", -1)), x->rank());
  norm.SetInput(0, b.Sub(x, b.Reduce("ReduceMean", x, axes, true)));
}

}  // namespace p2o
