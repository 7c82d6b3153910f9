#include "engine/decompose/near_misses.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "engine/ops/math/elementary.h"

namespace p2o {
namespace {

const Node* MadeBy(const Value* x, std::string_view op) {
  const Node* node = x->producer();
  return node && node->Is(op) ? node : nullptr;
}

const Node* OnlyReader(const Value* x, std::string_view op) {
  const Node* node = x->uses().size() == 1 ? x->uses().front().node : nullptr;
  return node && node->Is(op) ? node : nullptr;
}

// Whether the operand that `node` applies to `x` would pass for a scale or a bias, but is broadcast.
bool BroadcastsOverAxes(const Node& node, const Value* x, int64_t axes) {
  const Value* operand = node.input(node.input(0) == x ? 1 : 0);
  if (!x->type.shape || !operand->type.shape) return true;
  const auto match = [](Dim own, Dim other) {
    return own == other || (own.is_number() && own != 1 && other != 1);
  };
  return operand->rank() == axes && x->rank() >= axes &&
         !std::ranges::equal(operand->shape(), x->shape() | std::views::drop(x->rank() - axes), match);
}

bool HasOddScaleOrBias(const Node& root, int64_t axes) {
  const Node* quotient = OnlyReader(root.output(), "Div");
  const Node* scaled = quotient ? OnlyReader(quotient->output(), "Mul") : nullptr;
  if (!scaled) return false;
  const Node* shifted = OnlyReader(scaled->output(), "Add");
  return BroadcastsOverAxes(*scaled, quotient->output(), axes) ||
         (shifted && BroadcastsOverAxes(*shifted, scaled->output(), axes));
}

// Whether a float64 is not `neutral`, but rounds to it.
bool PassesFor(double number, float neutral) {
  return number != neutral && std::abs(number) < 2 && static_cast<float>(number) == neutral;
}

}  // namespace

bool NarrowsAnotherCast(const Node& cast) {
  const Node* first = MadeBy(cast.input(0), "Cast");
  if (!first || first->input(0)->dtype() == DType::kBool) return false;
  const DType last = cast.output()->dtype();
  return last == DType::kBool || (IsInteger(last) && ByteSize(last) < ByteSize(cast.input(0)->dtype()));
}

bool ClipsRareRelu(const Node& clip) {
  const DType dtype = clip.input(0)->dtype();
  return dtype != DType::kFloat32 && dtype != DType::kFloat16 && MadeBy(clip.input(0), "Relu");
}

bool GathersSignedRange(const Node& gather) {
  const Node* range = MadeBy(gather.input(1), "Range");
  return range && !std::ranges::all_of(range->inputs(), [](const Value* x) { return IsNeverNegative(x); });
}

bool IsInOddNormalization(const Node& root) {
  const Node* sum = MadeBy(root.input(0), "Add");
  if (!sum) return false;
  const size_t slot = MadeBy(sum->input(0), "ReduceMean") ? 0 : 1;
  const Node* mean = MadeBy(sum->input(slot), "ReduceMean");
  if (!mean) return false;
  const Node* power = MadeBy(mean->input(0), "Pow");
  const Value* epsilon = sum->input(1 - slot);
  const Value* axes = mean->input(1);
  return root.output()->dtype() == DType::kFloat64 || (power && power->input(1)->AsReal() != 2) ||
         mean->Int("keepdims", 1) == 0 || !epsilon->AsReal() || !axes || !axes->constant ||
         HasOddScaleOrBias(root, axes->FixedDim(0));
}

bool NormalizesAxesOfSum(const Node& normalization) {
  return MadeBy(normalization.input(0), "Add") && normalization.input(1)->rank() > 1;
}

bool NormalizesRearrangedProduct(const Node& normalization) {
  const Value* x = normalization.input(0);
  if (MadeBy(x, "MatMul")) return x->rank() != 2;
  for (const char* op : {"Transpose", "Reshape", "Transpose"}) {
    if (const Node* node = MadeBy(x, op)) x = node->input(0);
  }
  return MadeBy(x, "MatMul");
}

Values PlainConstantOperand(const Node& arithmetic, Builder& b) {
  const size_t slot = arithmetic.input(1)->constant ? 1 : 0;
  Value* constant = arithmetic.input(slot);
  Value* x = arithmetic.input(1 - slot);
  if (!constant->constant || x->constant || !x->type.shape) return {};
  if (constant->fixed_size() == 0) return b.Expand(x, b.ShapeOf(constant));
  if (constant->fixed_size() != 1 || !IsFloat(x->dtype())) return {};
  Values inputs = arithmetic.inputs();
  const bool scales = arithmetic.Is("Mul") || arithmetic.Is("Div");
  if (scales && constant->rank() > x->rank()) {
    inputs[1 - slot] = b.Unsqueeze(x, Indices(0, constant->rank() - x->rank()));
    return b.Emit(arithmetic.op, inputs);
  }
  if (x->dtype() != DType::kFloat64 || !PassesFor(constant->AsReal().value_or(0), scales ? 1 : 0)) return {};
  if (scales) return b.Emit(arithmetic.op, {b.Neg(inputs[0]), b.Neg(inputs[1])});
  return b.Emit("Sum", {inputs[0], arithmetic.Is("Sub") ? b.Neg(inputs[1]) : inputs[1]});
}

Values EmptyBySlicing(const Node& expand, Builder& b) {
  std::vector<int64_t> lengths = expand.input(1)->AsInts().value_or(std::vector<int64_t>());
  std::vector<int64_t> axes;
  for (auto [axis, length] : std::views::enumerate(lengths)) {
    if (length != 0) continue;
    axes.push_back(axis - std::ssize(lengths));
    length = 1;
  }
  if (axes.empty()) return {};
  const std::vector<int64_t> zeros(axes.size(), 0);
  return b.Slice(b.Expand(expand.input(0), lengths), axes, zeros, zeros);
}

}  // namespace p2o
