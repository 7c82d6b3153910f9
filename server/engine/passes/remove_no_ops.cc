#include "engine/graph/rearrangement.h"
#include "engine/graph/slicing.h"
#include "engine/passes/rewriting.h"

namespace p2o {
namespace {

bool AreAll(const std::vector<int64_t>& numbers, int64_t number) {
  return std::ranges::count(numbers, number) == std::ssize(numbers);
}

bool SlicesNothing(const Node& node) {
  const auto slices = SlicedAxes(node);
  return slices && std::ranges::all_of(*slices, [&](const AxisSlice& slice) {
           return KeepsAll(slice, node.input(0)->dim(slice.axis));
         });
}

bool GathersInOrder(const Node& node) {
  const Value* indices = node.input(1);
  return indices->constant && indices->rank() == 1 && indices->AsInts() == Indices(0, indices->FixedDim(0));
}

// The caller has found that the result has the first operand's type.
bool CopiesFirstOperand(const Node& node) {
  const std::string& op = node.op;
  if (OnlyReshapes(node) || op == "Cast" || op == "Expand" || op == "Tile") return true;
  if (op == "Concat" || op == "Max" || op == "Min") return node.inputs().size() == 1;
  if (op == "Transpose") return !node.Ints("perm").empty() && std::ranges::is_sorted(node.Ints("perm"));
  if (op == "Slice") return SlicesNothing(node);
  if (op == "Gather") return GathersInOrder(node);
  if (op == "Pad") return IsFilledWith(node.input(1), 0);
  if (op == "Add" || op == "Sub") return IsFilledWith(node.input(1), 0);
  if (op == "Mul" || op == "Div" || op == "Pow") return IsFilledWith(node.input(1), 1);
  if (op == "And" || op == "Or") return IsFilledWith(node.input(1), op == "And" ? 1 : 0);
  if (op == "Relu") return ProducerOf(node.input(0), "Relu") != nullptr;
  if (op == "MaxPool" || op == "AveragePool") {
    return AreAll(node.Ints("kernel_shape"), 1) && AreAll(node.Ints("strides"), 1) &&
           AreAll(node.Ints("pads"), 0);
  }
  return Has(node, Trait::kCombines);  // Only axes of length 1 were reduced.
}

Value* CopiedOperand(const Node& node) {
  const auto fits = [&](size_t slot) {
    return node.input(slot) && HaveSameType(node.input(slot), node.output());
  };
  if (node.op == "Identity" || (fits(0) && CopiesFirstOperand(node))) return node.input(0);
  if (node.op == "Add" || node.op == "Or")
    return fits(1) && IsFilledWith(node.input(0), 0) ? node.input(1) : nullptr;
  if (node.op == "Mul" || node.op == "And")
    return fits(1) && IsFilledWith(node.input(0), 1) ? node.input(1) : nullptr;
  if (node.op == "Where") {
    if (fits(1) && IsFilledWith(node.input(0), 1)) return node.input(1);
    return fits(2) && IsFilledWith(node.input(0), 0) ? node.input(2) : nullptr;
  }
  const Node* inverse = node.op == "Not" ? ProducerOf(node.input(0), "Not") : nullptr;
  return inverse ? inverse->input(0) : nullptr;
}

// What an operand was broadcast from, if a node only did that.
Value* Unexpanded(const Value* operand, Builder& b) {
  if (const Node* expand = ProducerOf(operand, "Expand")) return expand->input(0);
  const Node* fill = ProducerOf(operand, "ConstantOfShape");
  const Tensor* value = fill ? fill->Find<Tensor>("value") : nullptr;
  return value ? b.Constant(value->Reshaped({})) : nullptr;
}

// An operand need not be expanded if another one has the whole shape.
Values WithoutExpansion(const Node& node, Builder& b) {
  // Max and Min do not broadcast in every opset, and a runtime's Clip takes only scalars.
  if (!Has(node, Trait::kElementwise) || node.op == "Max" || node.op == "Min" || node.op == "Clip") return {};
  const std::optional<Shape>& shape = node.output()->type.shape;
  for (size_t slot = 0; shape && slot < node.inputs().size(); ++slot) {
    Values inputs = node.inputs();
    inputs[slot] = nullptr;
    const auto is_whole = [&](const Value* other) { return other && other->type.shape == shape; };
    if (std::ranges::none_of(inputs, is_whole)) continue;
    inputs[slot] = Unexpanded(node.input(slot), b);
    if (inputs[slot]) return b.Emit(node.op, inputs, node.attributes);
  }
  return {};
}

// The parts of a Split, joined again as they were.
Value* Rejoined(const Node& node) {
  const Node* split = node.op == "Concat" ? ProducerOf(node.input(0), "Split") : nullptr;
  const bool undoes =
      split && split->outputs() == node.inputs() && split->Int("axis", 0) == node.Int("axis", 0);
  return undoes ? split->input(0) : nullptr;
}

// Paddle computes 1 - x as x * -1 + 1.
Values WithoutNegation(const Node& node, Builder& b) {
  for (size_t slot = 0; node.op == "Add" && IsFloat(node.output()->dtype()) && slot < 2; ++slot) {
    const Node* product = SoleProducerOf(node.input(slot), "Mul");
    if (product && product->input(1)->AsReal() == -1 && HaveSameType(product->input(0), product->output()))
      return b.Emit("Sub", {node.input(1 - slot), product->input(0)});
  }
  return {};
}

bool IsZeros(const Value* value) {
  constexpr int kMostSteps = 4;
  for (int step = 0; value && value->producer() && step < kMostSteps; ++step) {
    const Node& node = *value->producer();
    if (node.Is("ConstantOfShape")) {
      const auto* fill = node.Find<Tensor>("value");
      return fill && fill->Reals().front() == 0;
    }
    const Values moved = MovedOperands(node);
    value = moved.size() == 1 ? moved.front() : nullptr;
  }
  return IsFilledWith(value, 0);
}

// A recurrent layer starts from zeros unless it is told otherwise.
Values WithoutZeroStates(const Node& node, Builder& b) {
  constexpr size_t kFirstState = 5;
  Values inputs = node.inputs();
  for (size_t slot = kFirstState; slot < std::min(inputs.size(), kFirstState + 2); ++slot) {
    if (IsZeros(inputs[slot])) inputs[slot] = nullptr;
  }
  return inputs == node.inputs() ? Values()
                                 : b.EmitMany(node.op, inputs, node.attributes, node.outputs().size());
}

}  // namespace

bool RemoveNoOps(Model& model) {
  return Rewrite(model, [](Node& node, Builder& b) -> Values {
    if (Has(node, Trait::kRecurrent)) return WithoutZeroStates(node, b);
    if (node.outputs().size() != 1) return {};
    if (Value* copied = CopiedOperand(node)) return copied;
    if (Value* whole = Rejoined(node)) return whole;
    const Values difference = WithoutNegation(node, b);
    return difference.empty() ? WithoutExpansion(node, b) : difference;
  });
}

}  // namespace p2o
