#include "engine/decompose/plain_shapes.h"

#include <algorithm>
#include <ranges>

#include "engine/decompose/branches.h"
#include "engine/decompose/empty_operands.h"
#include "engine/graph/rearrangement.h"
#include "engine/graph/traits.h"
#include "engine/ops/reshaping.h"

namespace p2o {
namespace {

Value* BeforeSqueeze(const Value* x) {
  const Node* source = x->producer();
  return source && source->Is("Squeeze") && !source->input(1) ? source->input(0) : nullptr;
}

bool IsFeatureMap(const Value* x) {
  constexpr int kMostSteps = 8;
  for (int step = 0; step < kMostSteps && x->producer(); ++step) {
    const Node& source = *x->producer();
    if (source.Is("Conv")) return true;
    if (!Has(source, Trait::kElementwise) && !source.Is("Reshape") && !source.Is("Softmax")) break;
    x = source.input(0);
  }
  return false;
}

// Where an empty operand is a shape or a list of axes.
bool IsList(const Node& node, size_t slot) {
  return node.Is("ConstantOfShape") ||
         (slot > 0 && (OnlyReshapes(node) || node.op.starts_with("Reduce") || node.Is("Expand") ||
                       node.Is("Resize") || node.Is("Tile")));
}

void ComputeEmptyOperands(Node& node, Model& model) {
  for (size_t slot = 0; slot < node.inputs().size(); ++slot) {
    const Value* x = node.input(slot);
    if (!x || !x->constant || x->constant->size() > 0 || IsList(node, slot)) continue;
    Builder b(model, node);
    // Not through Emit, which would fold it again.
    const Attributes zero = {{"value", b.Scalar(0, x->dtype())->constant->Reshaped({1})}};
    node.SetInput(slot,
                  b.EmitForeign("", "ConstantOfShape", b.Ints(x->constant->shape()), zero, {x->type})[0]);
  }
}

bool HoldsDifference(const Value* x, int& steps_left) {
  if (const auto numbers = x->AsInts()) return std::ranges::any_of(*numbers, [](int64_t n) { return n < 0; });
  const Node* source = x->producer();
  if (!source || source->Is("Shape") || source->Is("Size")) return false;
  if (source->Is("Sub") || source->Is("Neg") || --steps_left <= 0) return true;
  const bool reads_one = source->Is("Gather") || source->Is("Slice") || OnlyReshapes(*source);
  return std::ranges::any_of(std::span(source->inputs()).first(reads_one ? 1 : source->inputs().size()),
                             [&](const Value* y) { return y && HoldsDifference(y, steps_left); });
}

size_t ShapeSlot(const Node& node) { return node.Is("ConstantOfShape") ? 0 : 1; }

// Nodes are inserted before others, so those that follow a node need it to be made again in front of them.
Node& MovedForwards(Node& node, Model& model) {
  Node& copy = node.graph().InsertBefore(node, node.op);
  copy.name = node.name;
  copy.origin = node.origin;
  copy.SetInputs(node.inputs());
  copy.bodies = std::move(node.bodies);
  for (const Value* result : node.outputs()) copy.AddOutput(model.NewValue(result->type));
  return copy;
}

// The length of 0 comes from the condition, as a consumer may crash on a branch that folds to nothing.
void ComputeEmptyResults(Node& choice, Model& model) {
  for (const size_t branch : {0, 1}) {
    Node& end = choice.bodies[branch]->end();
    Builder b(model, end);
    b.set_origin(choice.origin);
    for (size_t slot = 0; slot < end.inputs().size(); ++slot) {
      const Value* x = end.input(slot);
      if (x->type.is_sequence || x->fixed_size() != 0) continue;
      Value* zero = b.Cast(b.AsVector(branch == 0 ? b.Not(choice.input(0)) : choice.input(0)), DType::kInt64);
      Values lengths;
      for (const Dim length : x->shape()) lengths.push_back(length == 0 ? zero : b.Ints({length.value()}));
      end.SetInput(slot, b.Full(b.Concat(lengths), 0, x->dtype()));
    }
  }
}

void DeclareKernel(Node& convolution, Builder& b) {
  Value* kernel = convolution.input(1);
  if (kernel->producer() && kernel->fixed_shape() && !kernel->producer()->Is("DequantizeLinear"))
    convolution.SetInput(1, b.Emit("Reshape", {kernel, b.Ints(*kernel->fixed_shape())}));
}

void DeclareRank(Node& node, Builder& b) {
  Value* shape = node.input(ShapeSlot(node));
  if (shape->constant || !node.output()->type.shape) return;
  if (shape->elements && std::ranges::none_of(*shape->elements, &Dim::is_unknown)) return;
  const int64_t rank = shape->fixed_size().value_or(node.output()->rank());
  if (rank == 0) return;
  if (node.Is("Expand") && !shape->fixed_size())
    shape = b.Slice(b.Concat({b.Ints(std::vector<int64_t>(rank, 1)), shape}), {0}, {-rank}, {kToEnd});
  node.SetInput(ShapeSlot(node), b.Emit("Reshape", {shape, b.Ints({rank})}));
}

}  // namespace

Values ShapeBeforeSqueeze(const Node& node, Builder& b) {
  Value* x = BeforeSqueeze(node.input(0));
  if (!x || !node.attributes.empty()) return {};
  Value* shape = b.ShapeOf(x);
  return b.Gather(shape, b.AsVector(b.Emit("NonZero", {b.Not(b.Equal(shape, 1))})));
}

Values ReshapeBeforeSqueeze(const Node& node, Builder& b) {
  Value* x = BeforeSqueeze(node.input(0));
  if (!x || !node.output()->type.shape) return {};
  const auto target = node.input(1)->AsInts();
  if (target && std::ranges::contains(*target, 0)) return {};
  Value* result = b.Emit("Reshape", {x, node.input(1)}, {{"allowzero", !target}});
  result->type = node.output()->type;
  return result;
}

Values KeepAxisOfMap(const Node& node, Builder& b) {
  if (node.outputs().size() != 1) return {};
  const Node* squeeze = node.bodies[0]->outputs().front()->producer();
  Value* x = node.bodies[1]->outputs().front();
  if (!squeeze || !squeeze->Is("Squeeze") || squeeze->input(0) != x || !squeeze->input(1)) return {};
  const std::optional<double> axis = squeeze->input(1)->AsReal();
  if (!axis || *axis < 2 || !x->type.shape || !IsFeatureMap(x)) return {};
  if (&squeeze->graph() != node.bodies[0].get() || &x->producer()->graph() == node.bodies[1].get()) return {};
  // Typed afresh, or else the check would be taken for needless.
  return b.Emit("Reshape", {x, b.Add(b.ShapeOf(x), b.Cast(node.input(0), DType::kInt64))});
}

bool HasVaryingRank(const Node& node) {
  const auto rank_of = [](const Value* x) { return x->type.shape ? x->rank() : -1; };
  if (std::ranges::contains(node.outputs(), -1, rank_of)) return true;
  if (node.Is("If"))
    return !std::ranges::equal(node.bodies[0]->outputs(), node.bodies[1]->outputs(), {}, rank_of, rank_of);
  const Value* axes = node.input(1);
  if (node.Is("Squeeze")) return axes ? !axes->constant : !node.input(0)->fixed_shape();
  return node.op.starts_with("Reduce") && axes && !axes->constant && node.Int("keepdims", 1) == 0;
}

Values EmptyResult(const Node& node, Builder& b) {
  if (!node.domain.empty() || !node.bodies.empty()) return {};
  const bool sums_nothing = node.Is("MatMul") && node.input(0)->type.shape && node.input(0)->dim(-1) == 0;
  const auto is_known = [&](const Value* x) {
    return sums_nothing ? x->fixed_size().has_value() : x->fixed_size() == 0;
  };
  if (node.Is("ConstantOfShape") || !std::ranges::all_of(node.outputs(), is_known)) return {};
  Values results;
  for (const Value* x : node.outputs()) results.push_back(b.Full(*x->fixed_shape(), 0, x->dtype()));
  return results;
}

bool ReadsAlwaysEmpty(const Node& node) {
  return std::ranges::any_of(node.inputs(), [](const Value* x) {
    return x && x->type.shape && std::ranges::contains(x->shape(), Dim(0));
  });
}

void ComputeEmptyConstants(Model& model) {
  ForEachNode(model.graph(), [&](Node& node) {
    ComputeEmptyOperands(node, model);
    if (node.Is("If")) ComputeEmptyResults(node, model);
    for (const auto& body : node.bodies) ComputeEmptyOperands(body->end(), model);
  });
  ComputeEmptyOperands(model.graph().end(), model);
}

// Each used result passes through a node that changes nothing, but depends on the size of the unused ones.
void ShowChangingShapes(Node& loop, Builder& b) {
  ComputeEmptyOperands(loop, b.model());
  const Values results = loop.outputs();
  const Graph& body = *loop.bodies.front();
  const auto is_hidden = [&](size_t i) {
    return loop.input(2 + i) && results[i]->uses().empty() && !results[i]->type.is_sequence &&
           results[i]->type != loop.input(2 + i)->type && !body.inputs[2 + i]->fixed_shape();
  };
  if (std::ranges::none_of(Indices(0, std::ssize(results)), is_hidden)) return;
  const Node& copy = MovedForwards(loop, b.model());
  Value* never = nullptr;
  for (size_t i = 0; i < results.size(); ++i) {
    if (!is_hidden(i)) continue;
    Value* is_negative = b.Less(b.Cast(b.Emit("Size", {copy.output(i)}), DType::kFloat32), 0);
    never = never ? b.Or(never, is_negative) : is_negative;
  }
  Values replacements = copy.outputs();
  for (size_t i = 0; i < results.size(); ++i) {
    const DType dtype = results[i]->dtype();
    const bool subtracts = ByteSize(dtype) >= 4 || dtype == DType::kFloat16;
    if (results[i]->uses().empty() || results[i]->type.is_sequence) continue;
    Value*& x = replacements[i];
    if (dtype == DType::kBool) x = b.Or(x, never);
    if (subtracts) x = b.Emit("Sub", {x, b.Cast(never, dtype)});
  }
  ReplaceNode(loop, replacements);
}

void RestoreUnreadStarts(Model& model) {
  ForEachNode(model.graph(), [&](Node& loop) {
    if (!loop.Is("Loop") || !loop.input(1) || loop.input(1)->constant) return;
    std::vector<int64_t> unread = Indices(0, std::ssize(loop.inputs()) - 2);
    std::erase_if(unread, [&](int64_t i) {
      return loop.output(i)->uses().empty() || !loop.bodies.front()->inputs[2 + i]->uses().empty();
    });
    if (unread.empty()) return;
    Builder b(model, loop);
    Values results = MovedForwards(loop, model).outputs();
    for (const int64_t i : unread) {
      results[i] = b.If(loop.input(1), [&] { return results[i]; }, [&] { return loop.input(2 + i); }).front();
      results[i]->type = loop.output(i)->type;
    }
    ReplaceNode(loop, results);
  });
}

void HideStackedLengths(Model& model) {
  ForEachNode(model.graph(), [&](Node& loop) {
    if (!loop.Is("Loop")) return;
    const auto has_free_axes = [&](size_t i) {
      const Value* x = loop.output(i);
      return !x->uses().empty() && x->type.shape && !AsNumbers(std::span(x->shape()).subspan(1));
    };
    const std::vector<int64_t> stacked = Indices(std::ssize(loop.inputs()) - 2, std::ssize(loop.outputs()));
    if (std::ranges::none_of(stacked, has_free_axes)) return;
    Builder b(model, loop);
    Value* runs = loop.input(0) ? b.And(b.Less(0, loop.input(0)), loop.input(1)) : loop.input(1);
    Values results = MovedForwards(loop, model).outputs();
    for (const int64_t i : stacked) {
      if (!has_free_axes(i)) continue;
      Value* rows = results[i];
      Type stack = rows->producer()->bodies.front()->outputs()[1 + i]->type;
      if (stack.shape) stack.shape->insert(stack.shape->begin(), 0);
      const auto none = [&] { return stack.shape ? NoRows(loop, b, stack) : b.Filler(rows->type); };
      results[i] = b.If(runs, [&] { return rows; }, none).front();
    }
    ReplaceNode(loop, results);
  });
}

void DeclareShapes(Model& model) {
  ForEachNode(model.graph(), [&](Node& node) {
    Builder b(model, node);
    if (Has(node, Trait::kConvolves)) DeclareKernel(node, b);
    if (node.Is("ConstantOfShape") || node.Is("Expand") || node.Is("Reshape")) DeclareRank(node, b);
  });
}

void CopyResults(Node& choice, Builder& b) {
  Values results = MovedForwards(choice, b.model()).outputs();
  for (size_t i = 0; i < results.size(); ++i) {
    Value*& x = results[i];
    if (!choice.output(i)->uses().empty() && x->type.shape && !x->fixed_shape() && !x->type.is_sequence)
      x = b.Emit("Expand", {x, b.ShapeOf(x)});
  }
  ReplaceNode(choice, results);
}

bool MayFlattenNothing(const Node& flatten) {
  const Value* x = flatten.input(0);
  return MayBeEmpty(x) && MayBeZero(flatten.output()->dim(0));
}

void SpellOutFlatten(Node& flatten, Builder& b) {
  Value* x = flatten.input(0);
  int64_t axis = flatten.Int("axis", 1);
  if (axis < 0) axis += x->rank();
  Values lengths = {b.Ints({1}), b.Ints({1})};
  for (int64_t i = 0; i < x->rank(); ++i) {
    Value*& product = lengths[i < axis ? 0 : 1];
    product = b.Mul(product, b.Length(x, i));
  }
  ReplaceNode(flatten, ReshapeExactly(b, x, b.Concat(lengths)));
}

bool MayReshapeNothing(const Node& reshape) {
  const Value* x = reshape.input(0);
  const Value* result = reshape.output();
  return reshape.Int("allowzero", 0) == 1 && x->type.shape && result->type.shape && x->rank() > 1 &&
         x->rank() == result->rank() && MayBeEmpty(x);
}

void FlattenFirst(Node& reshape, Builder& b) {
  reshape.SetInput(0, b.Emit("Reshape", {reshape.input(0), b.Ints({-1})}));
}

bool MaySeemNegative(const Node& node) {
  int steps_left = 32;
  return HoldsDifference(node.input(ShapeSlot(node)), steps_left);
}

void ClampShape(Node& node, Builder& b) {
  node.SetInput(ShapeSlot(node), b.Max(node.input(ShapeSlot(node)), 0));
}

void DeclareBoxes(Node& pool, Builder& b) {
  if (!pool.input(1)->fixed_shape()) pool.SetInput(1, b.Emit("Reshape", {pool.input(1), b.Ints({-1, 4})}));
}

bool BroadcastsFirstOperand(const Node& product) {
  const Value* x = product.input(0);
  const Value* y = product.input(1);
  if (!x->type.shape || !y->type.shape || x->rank() < 2) return false;
  return x->rank() < y->rank() ||
         (x->rank() == 3 && y->rank() == 3 && y->fixed_shape() && x->dim(0) != y->dim(0));
}

void RaiseOperands(Node& product, Builder& b) {
  const int64_t rank = std::max<int64_t>(product.input(1)->rank(), 4);
  Value* x = WithRank(b, product.input(0), rank);
  Value* y = WithRank(b, product.input(1), rank);
  ReplaceNode(product, WithRank(b, b.Emit("MatMul", {x, y}), product.input(1)->rank()));
}

bool DropsAxesOfProduct(const Node& node) {
  const Value* x = node.input(0);
  if (!x->type.shape || !x->producer() || !(x->producer()->Is("MatMul") || x->producer()->Is("Gemm")))
    return false;
  if (node.Is("Reshape")) return node.input(1)->fixed_size() == 0;
  return x->rank() == 2 && x->fixed_shape() && node.input(1) && node.input(1)->constant;
}

void DropAxesBySumming(Node& node, Builder& b) {
  Value* x = node.input(0);
  const std::vector<int64_t> axes =
      node.Is("Reshape") ? Indices(0, x->rank()) : node.input(1)->constant->Ints();
  ReplaceNode(node, b.Reduce("ReduceSum", x, axes, false));
}

Values EmptyTransposeByReshape(const Node& node, Builder& b) {
  Value* x = node.input(0);
  if (!MayBeEmpty(x)) return {};
  const std::vector<int64_t> order = node.Ints("perm");
  std::vector<int64_t> longer = order;
  std::erase_if(longer, [&](int64_t axis) { return x->dim(axis) == 1; });
  if (!std::ranges::is_sorted(longer)) return {};
  return ReshapeExactly(b, x, b.Gather(b.ShapeOf(x), b.Ints(order)));
}

Values WithRankOfConstant(const Node& node, Builder& b) {
  const bool expands = node.Is("Expand");
  if (node.inputs().size() != 2 || !(expands || Has(node, Trait::kBroadcasts))) return {};
  Values inputs = node.inputs();
  if (!inputs[0]->type.shape || !inputs[1]->type.shape || !node.output()->type.shape) return {};
  const size_t slot = !expands && inputs[1]->rank() < inputs[0]->rank() ? 1 : 0;
  if (expands ? !inputs[1]->constant : inputs[1 - slot]->fixed_size() != 1) return {};
  if (inputs[slot]->constant || inputs[slot]->rank() >= node.output()->rank()) return {};
  inputs[slot] = WithRank(b, inputs[slot], node.output()->rank());
  return b.Emit(node.op, inputs, node.attributes);
}

Values ChosenByExpanding(const Node& node, Builder& b) {
  const Value* condition = node.input(0);
  const std::optional<double> flag = condition->AsReal();
  if (!flag || !node.output()->type.shape) return {};
  Value* result = b.Expand(node.input(*flag != 0 ? 1 : 2), b.ShapeOf(node.input(*flag != 0 ? 2 : 1)));
  return result->type.shape ? Values(WithRank(b, result, node.output()->rank())) : Values();
}

Values SliceFromFront(const Node& node, Builder& b) {
  Values inputs = node.inputs();
  if (!node.input(3) || !inputs[0]->type.shape) return {};
  const auto starts = inputs[1]->AsInts();
  const auto ends = inputs[2]->AsInts();
  const auto axes = inputs[3]->AsInts();
  if (!starts || !ends || !axes) return {};
  Values fronts;
  bool has_changed = false;
  for (const auto [start, end, axis] : std::views::zip(*starts, *ends, *axes)) {
    const bool is_mixed = start < 0 && start > INT32_MIN && end > 0 && end < INT32_MAX;
    const bool changes = is_mixed && !inputs[0]->dim(axis).is_number();
    fronts.push_back(changes ? b.Max(b.Add(b.Length(inputs[0], axis), start), 0) : b.Ints({start}));
    has_changed |= changes;
  }
  if (!has_changed) return {};
  inputs[1] = b.Concat(fronts);
  return b.Emit("Slice", inputs);
}

}  // namespace p2o
