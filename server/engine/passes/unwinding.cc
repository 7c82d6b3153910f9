#include "engine/passes/unwinding.h"

#include "engine/base/checked_math.h"
#include "engine/passes/rewriting.h"

namespace p2o {
namespace {

constexpr int kMostSteps = 8;

std::optional<double> ScaleOf(const Node& node) {
  const auto operands = node.Is("Mul") || node.Is("Div") ? SplitOperands(node) : std::nullopt;
  const std::optional<double> number = operands ? operands->constant->AsReal() : std::nullopt;
  const bool is_modest = number > 1e-6 && number < 1e6;
  if (!is_modest || !HaveSameType(operands->variable, node.output())) return std::nullopt;
  if (node.Is("Mul")) return number;
  return operands->comes_first ? std::nullopt : std::optional(1 / *number);
}

Shape Without(Shape shape, int64_t axis) {
  shape.erase(shape.begin() + axis);
  return shape;
}

// For a Reshape that merges the heads with a new axis of copies after them: what was copied.
Value* CopiedHeads(const Node& reshape, int64_t axis) {
  const Node* copy = reshape.Is("Reshape") ? reshape.input(0)->producer() : nullptr;
  if (!copy || (!copy->Is("Tile") && !copy->Is("Expand"))) return nullptr;
  Value* once = copy->input(0);
  const Value* many = copy->output();
  const Value* merged = reshape.output();
  if (!once->type.shape || !many->type.shape || once->rank() != merged->rank() + 1 ||
      many->rank() != once->rank())
    return nullptr;
  const Shape lengths = Without(once->shape(), axis + 1);
  const bool only_repeats = once->dim(axis + 1) == 1 && Without(many->shape(), axis + 1) == lengths &&
                            Without(merged->shape(), axis) == Without(lengths, axis);
  const bool is_counted =
      once->dim(axis).is_number() && once->dim(axis) != 0 && merged->dim(axis).is_number();
  return only_repeats && is_counted ? once : nullptr;
}

// `x` is a result of a Gather of one index, or of a Split or a Slice, and `whole` its first operand.
std::optional<Unwound> PartOf(Unwound whole, const Value* x) {
  const Node& node = *x->producer();
  const auto moved = [&](int64_t axis) { return whole.order[node.input(0)->Axis(axis)]; };
  const int64_t axis = node.Is("Slice") ? 0 : moved(node.Int("axis", 0));
  Values inputs = node.inputs();
  Attributes attributes = node.attributes;
  std::optional<std::vector<int64_t>> axes = node.input(3) ? node.input(3)->AsInts() : std::nullopt;
  if (node.Is("Slice")) {
    if (!axes) return std::nullopt;
    std::ranges::transform(*axes, axes->begin(), moved);
  } else {
    std::erase_if(attributes, [](const Attribute& attribute) { return attribute.name == "axis"; });
    attributes.emplace_back("axis", axis);
  }
  if (node.Is("Gather")) {
    if (node.input(1)->type.shape != Shape()) return std::nullopt;
    std::erase(whole.order, axis);
    for (int64_t& other : whole.order) other -= other > axis ? 1 : 0;
  }
  Shape shape(x->rank());
  for (int64_t i = 0; i < x->rank(); ++i) shape[whole.order[i]] = x->dim(i);
  const size_t result = std::ranges::find(node.outputs(), x) - node.outputs().begin();
  whole.source = [=, &node, source = whole.source](Builder& b) mutable {
    inputs[0] = source(b);
    if (axes) inputs[3] = b.Ints(*axes);
    return WithShape(b.EmitMany(node.op, inputs, attributes, node.outputs().size())[result], shape);
  };
  return whole;
}

Unwound Unwind(Value* x, const Graph& graph, std::optional<int64_t> head_axis, int steps) {
  const Node* node = x->producer();
  Unwound itself{[x](Builder& /*b*/) { return x; }, Indices(0, x->rank())};
  if (!node || &node->graph() != &graph || steps == 0 || !node->input(0) || !node->input(0)->type.shape)
    return itself;
  if (const std::vector<int64_t> order = node->Ints("perm"); node->Is("Transpose") && !order.empty()) {
    if (head_axis) head_axis = order[*head_axis];
    return Unwind(node->input(0), graph, head_axis, steps - 1).Transposed(order);
  }
  if (const std::optional<double> scale = ScaleOf(*node)) {
    Unwound scaled = Unwind(SplitOperands(*node)->variable, graph, head_axis, steps - 1);
    scaled.scale *= *scale;
    return scaled;
  }
  if (Value* once = head_axis ? CopiedHeads(*node, *head_axis) : nullptr) {
    const Node* widening = once->producer();
    const int64_t copies = *head_axis + 1;
    if (widening && Has(*widening, Trait::kReshapes) &&
        widening->input(0)->type.shape == Without(once->shape(), copies)) {
      itself = Unwind(widening->input(0), graph, std::nullopt, steps - 1);
    } else {
      itself.source = [=](Builder& b) { return b.Squeeze(once, {copies}); };
    }
    itself.repeats = x->dim(*head_axis).value() / once->dim(*head_axis).value();
    return itself;
  }
  constexpr size_t kMostParts = 8;  // Each of them makes the Split again.
  if (node->Is("Gather") || node->Is("Slice") ||
      (node->Is("Split") && node->outputs().size() <= kMostParts)) {
    Unwound whole = Unwind(node->input(0), graph, std::nullopt, steps - 1);
    if (!whole.IsInOrder()) return PartOf(std::move(whole), x).value_or(itself);
  }
  return itself;
}

}  // namespace

Unwound Unwound::Transposed(const std::vector<int64_t>& next) const {
  Unwound result = *this;
  std::ranges::transform(next, result.order.begin(), [&](int64_t axis) { return order[axis]; });
  return result;
}

bool Unwound::IsInOrder() const { return std::ranges::is_sorted(order); }

Value* Unwound::Emit(Builder& b) const { return b.Transpose(source(b), order); }

Unwound Unwind(Value* x, const Graph& graph, std::optional<int64_t> head_axis) {
  return Unwind(x, graph, head_axis, kMostSteps);
}

Value* MergeHeads(Builder& b, Value* x) {
  return b.Reshape(x, {0, 0, CheckedMul(x->FixedDim(2), x->FixedDim(3))});
}

Value* Stretched(Builder& b, Value* x, Value* other, const std::map<int64_t, int64_t>& axes) {
  Shape shape = x->shape();
  for (const auto& [axis, fitted] : axes)
    shape[axis] = b.model().symbols().Broadcast(x->dim(axis), other->dim(fitted));
  if (shape == x->shape()) return x;
  Values lengths(shape.size(), b.Ints({1}));
  for (const auto& [axis, fitted] : axes) lengths[axis] = b.Length(other, fitted);
  return WithShape(b.Emit("Expand", {x, b.Concat(lengths)}), shape);
}

Value* WithShape(Value* x, Shape shape) {
  if (x->producer()) x->type.shape = std::move(shape);
  return x;
}

}  // namespace p2o
