#include "engine/decompose/empty_operands.h"

#include <algorithm>
#include <limits>

namespace p2o {
namespace {

Operand NeutralElement(const Node& node) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  if (node.Is("ReduceProd")) return 1;
  if (node.Is("ReduceMax")) return -kInfinity;
  if (node.Is("ReduceMin")) return kInfinity;
  if (node.Is("ReduceMean")) return std::numeric_limits<double>::quiet_NaN();
  return 0;
}

// The shape of a result, if each of its lengths is a number or that of an operand's axis.
Value* ShapeFromOperands(const Node& node, Builder& b, const Type& result) {
  if (!result.shape) return nullptr;
  const auto find = [&](Dim length) -> Value* {
    if (length.is_number()) return b.Ints({length.value()});
    for (Value* x : node.inputs()) {
      if (!x || !x->type.shape) continue;
      const auto axis = std::ranges::find(x->shape(), length);
      if (axis != x->shape().end()) return b.Length(x, axis - x->shape().begin());
    }
    // Half a spectrum is never empty, so nothing is cut from it.
    return node.Is("DFT") ? b.Ints({INT32_MAX}) : nullptr;
  };
  Values lengths = b.Ints(std::vector<int64_t>());
  for (const Dim length : *result.shape) lengths.push_back(find(length));
  return std::ranges::contains(lengths, nullptr) ? nullptr : b.Concat(lengths);
}

}  // namespace

bool MayBeZero(Dim length) { return !length.is_number() || length.value() == 0; }

bool MayBeEmpty(const Value* x) { return x->type.shape && std::ranges::any_of(x->shape(), MayBeZero); }

Value* NeverEmpty(Builder& b, Value* x, const Operand& fill) {
  if (!MayBeEmpty(x)) return x;
  Value* shape = b.Max(b.ShapeOf(x), 1);
  Value* missing = b.Sub(b.Reduce("ReduceProd", shape, {0}, true), b.Emit("Size", {x}));
  return b.Reshape(b.Concat({b.AsVector(x), b.Full(missing, fill, x->dtype())}), shape);
}

Values OnFilledOperands(const Node& node, Builder& b) {
  if (!MayBeEmpty(node.input(0)) && !(node.Is("Attention") && MayBeEmpty(node.input(1)))) return {};
  // Typed afresh, as other rewrites may have given the operands other symbols. This node ends up unused.
  const Values typed = b.EmitMany(node.op, node.inputs(), node.attributes, node.outputs().size());
  Values shapes;
  for (const Value* result : typed) shapes.push_back(ShapeFromOperands(node, b, result->type));
  if (std::ranges::contains(shapes, nullptr)) return {};
  Values inputs = node.inputs();
  for (Value*& x : inputs) {
    if (x && (!x->constant || x == node.input(0))) x = NeverEmpty(b, x, NeutralElement(node));
  }
  Values results = b.EmitMany(node.op, inputs, node.attributes, typed.size());
  for (size_t i = 0; i < results.size(); ++i) {
    if (!MayBeEmpty(typed[i])) continue;
    const int64_t rank = typed[i]->rank();
    results[i] = b.Emit(
        "Slice", {results[i], b.Ints(std::vector<int64_t>(rank, 0)), shapes[i], b.Ints(Indices(0, rank))});
  }
  return results;
}

Values PadToFilledRows(const Node& node, Builder& b) {
  Value* x = node.input(0);
  if (!x->type.shape || x->rank() == 0 || node.input(3) || !MayBeZero(x->dim(-1))) return {};
  const auto pads = node.input(1)->AsInts();
  if (node.String("mode", "constant") != "constant" || (pads && pads->at(x->rank() - 1) + pads->back() > 0))
    return {};
  std::vector<int64_t> more(2 * x->rank() - 1, 0);
  more.push_back(1);
  Values inputs = node.inputs();
  inputs[1] = b.Add(inputs[1], b.Ints(more));
  return b.Slice(b.Emit("Pad", inputs, node.attributes), {-1}, {0}, {-1});
}

Values SliceForwardsIfEmpty(const Node& node, Builder& b) {
  Value* x = node.input(0);
  Value* steps = node.input(4);
  if (!steps || !node.input(3) || !MayBeEmpty(x)) return {};
  if (const auto numbers = steps->AsInts();
      numbers && std::ranges::all_of(*numbers, [](int64_t step) { return step > 0; }))
    return {};
  Values inputs = node.inputs();
  inputs[4] = b.Where(b.Equal(b.Gather(b.ShapeOf(x), node.input(3)), 0), 1, steps);
  return b.Emit("Slice", inputs);
}

}  // namespace p2o
