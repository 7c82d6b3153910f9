#include "engine/decompose/short_windows.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <optional>
#include <utility>
#include <vector>

#include "engine/graph/windows.h"

namespace p2o {
namespace {

// A length as floor((a length of an earlier tensor + offset) / divisor).
struct Formula {
  int64_t offset = 0;
  int64_t divisor = 1;
};

// Runtimes hold the tensors between layers in a blocked layout, and would copy one just to read its shape.
// So its lengths are computed from those of the earliest tensor that they follow from.
struct Measure {
  Value* source;
  std::vector<Formula> formulas;  // One for each axis that is asked for.
};

// How a node's result follows from its first operand on each spatial axis. Empty if that is not known.
std::vector<WindowAxis> StepsOf(const Node& node) {
  if (!node.Is("Pad")) return WindowAxes(node);
  const std::optional<std::vector<int64_t>> pads = node.input(1)->AsInts();
  if (!pads || node.input(3)) return {};
  std::vector<WindowAxis> steps;
  for (size_t axis = 2; axis < pads->size() / 2; ++axis) {
    const auto amount = [&](size_t i) { return std::clamp<int64_t>((*pads)[i], INT32_MIN, INT32_MAX); };
    steps.push_back({.padding = amount(axis) + amount(pads->size() / 2 + axis)});
  }
  return steps;
}

// Moves to an operand of the source's producer. False if there is none to move to.
bool StepBack(Measure& measure, const std::vector<int64_t>& axes) {
  const Value* x = measure.source;
  const Node* node = x->producer();
  if (!node) return false;
  const auto has_same_lengths = [&](const Value* operand) {
    return operand && operand->type.shape && !operand->type.is_sequence && operand->rank() == x->rank() &&
           std::ranges::all_of(axes, [&](int64_t axis) { return operand->dim(axis) == x->dim(axis); });
  };
  if (const auto same = std::ranges::find_if(node->inputs(), has_same_lengths);
      same != node->inputs().end()) {
    measure.source = *same;
    return true;
  }
  const std::vector<WindowAxis> steps = StepsOf(*node);
  if (steps.empty() || MayOverhang(*node)) return false;
  std::vector<Formula> formulas = measure.formulas;
  for (size_t i = 0; i < axes.size(); ++i) {
    const WindowAxis& step = steps.at(axes[i] - 2);
    Formula& formula = formulas[i];
    formula = {step.offset() + formula.offset * step.stride, formula.divisor * step.stride};
    constexpr int64_t kLargest = 1 << 20;  // The next step then cannot overflow.
    if (std::abs(formula.offset) > kLargest || formula.divisor > kLargest) return false;
  }
  measure = {node->input(0), std::move(formulas)};
  return true;
}

Measure EarliestMeasure(Value* x, const std::vector<int64_t>& axes) {
  constexpr int kMostSteps = 512;
  Measure measure{x, std::vector<Formula>(axes.size())};
  for (int step = 0; step < kMostSteps && StepBack(measure, axes);) ++step;
  return measure;
}

// Paddle's number of windows on each of the axes: (length + padding - extent) / stride + 1.
Value* WindowCounts(Builder& b, const Measure& measure, const std::vector<WindowAxis>& windows,
                    const std::vector<int64_t>& axes) {
  const auto apply = [&](Value* lengths, const std::vector<Formula>& formulas) {
    std::vector<int64_t> offsets;
    std::vector<int64_t> divisors;
    for (const Formula& formula : formulas) {
      offsets.push_back(formula.offset);
      divisors.push_back(formula.divisor);
    }
    if (std::ranges::count(offsets, 0) < std::ssize(offsets)) lengths = b.Add(lengths, b.Ints(offsets));
    return std::ranges::max(divisors) > 1 ? b.Div(lengths, b.Ints(divisors)) : lengths;
  };
  std::vector<Formula> own;
  std::vector<Formula> merged;
  bool has_a_window = true;
  for (size_t i = 0; i < axes.size(); ++i) {
    const WindowAxis& window = windows[axes[i] - 2];
    const Formula& before = measure.formulas[i];
    own.push_back({window.padding - window.extent, window.stride});
    has_a_window &= window.offset() >= 0;
    if (has_a_window)
      merged.push_back({before.offset + own.back().offset * before.divisor, before.divisor * window.stride});
  }
  Value* shape = b.ShapeOf(measure.source);
  Value* lengths = axes == Indices(axes.front(), axes.back() + 1)
                       ? b.Slice(shape, {0}, {axes.front()}, {axes.back() + 1})
                       : b.Gather(shape, b.Ints(axes));
  // Two divisions that round towards zero are one, unless the second can give less than 0.
  return b.Add(has_a_window ? apply(lengths, merged) : apply(apply(lengths, measure.formulas), own), 1);
}

// The activation that alone reads a convolution, or null. Runtimes fuse the two if nothing lies between.
Node* ActivationOf(const Node& node) {
  if (!node.Is("Conv") || node.output()->uses().size() != 1) return nullptr;
  Node* reader = node.output()->uses().front().node;
  const auto is = [&](std::string_view op) { return reader->Is(op); };
  const bool fuses =
      std::ranges::any_of(std::array{"HardSigmoid", "LeakyRelu", "Relu", "Sigmoid", "Tanh"}, is);
  return fuses && &reader->graph() == &node.graph() ? reader : nullptr;
}

}  // namespace

Values RequireWindowsToFit(const Node& /*node*/, Builder& /*b*/) {
  throw Unsupported("its window may be longer than a dynamic axis");
}

void PadShortWindows(Node& node, Builder& b) {
  Value* x = node.input(0);
  const std::vector<WindowAxis> windows = WindowAxes(node);
  std::vector<int64_t> axes;
  for (int64_t axis = 2; axis < x->rank(); ++axis) {
    if (windows.at(axis - 2).Overhang() > 0 && !x->dim(axis).is_number()) axes.push_back(axis);
  }
  const Measure measure = EarliestMeasure(x, axes);
  std::vector<int64_t> pads = node.Ints("pads");
  pads.resize(2 * windows.size());
  bool overhangs = false;
  for (size_t i = 0; i < axes.size(); ++i) {
    const auto [offset, divisor] = measure.formulas[i];
    const int64_t overhang = windows[axes[i] - 2].Overhang(std::max<int64_t>((1 + offset) / divisor, 1));
    overhangs |= overhang > 0;
    pads[windows.size() + axes[i] - 2] += overhang;
  }
  if (!overhangs) return;

  Value* counts = WindowCounts(b, measure, windows, axes);
  node.Set({"pads", pads});
  Values results = b.EmitMany(node.op, node.inputs(), node.attributes, node.outputs().size());
  results.front()->producer()->name = node.name;
  Value* starts = b.Ints(std::vector<int64_t>(axes.size()));
  if (Node* reader = ActivationOf(node)) {
    // A guard may erase no later node, so that one becomes the Slice.
    Value* activated = b.Emit(reader->op, results, std::exchange(reader->attributes, {}));
    activated->producer()->name = std::exchange(reader->name, {});
    reader->op = "Slice";
    const Values operands = {activated, starts, counts, b.Ints(axes)};
    for (size_t slot = 0; slot < operands.size(); ++slot) reader->SetInput(slot, operands[slot]);
    ReplaceNode(node, results);
    return;
  }
  for (size_t i = 0; i < results.size(); ++i) {
    results[i] = b.Emit("Slice", {results[i], starts, counts, b.Ints(axes)});
    results[i]->type = node.output(i)->type;
  }
  ReplaceNode(node, results);
}

}  // namespace p2o
