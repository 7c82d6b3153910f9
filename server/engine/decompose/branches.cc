#include "engine/decompose/branches.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "engine/decompose/empty_operands.h"
#include "engine/decompose/loop_forms.h"

namespace p2o {
namespace {

bool HasFilledShape(const Value* x) { return x->type.shape && !MayBeEmpty(x); }

// Gives the elements of each result, and then its shape unless that is known. All are empty if `passes` is 0.
Values RunAsLoop(const Node& branching, Builder& b, std::unique_ptr<Graph> body, Value* passes, Node& next) {
  Model& model = b.model();
  Builder inner(model, body->end());
  inner.set_origin(b.origin());
  body->inputs = {model.NewValue({DType::kInt64, Shape()}), model.NewValue({DType::kBool, Shape()})};
  Values leaving = body->inputs[1];
  for (size_t i = 0; i < branching.outputs().size(); ++i) {
    Value* x = body->outputs()[i];
    leaving.push_back(inner.AsVector(x));
    if (!HasFilledShape(branching.output(i))) leaving.push_back(inner.ShapeOf(x));
  }
  Values operands = {passes, b.Scalar(1, DType::kBool)};
  Node& loop = next.graph().InsertBefore(next, "Loop");
  loop.origin = b.origin();
  for (const Value* x : std::span(leaving).subspan(1)) {
    const auto vector = [&] { return model.NewValue({x->dtype(), Shape{model.symbols().Fresh()}}); };
    operands.push_back(b.Constant(Tensor::FromInts(x->dtype(), {0}, {})));
    body->inputs.push_back(vector());
    loop.AddOutput(vector());
  }
  body->end().SetInputs(std::move(leaving));
  loop.SetInputs(std::move(operands));
  loop.bodies.push_back(std::move(body));
  return loop.outputs();
}

// In a Reshape a 0 copies a length, so the tensor first gets a length of 0 on each such axis.
Value* WithShape(Builder& b, Value* elements, Value* shape) {
  Value* row = b.Reshape(elements, b.Concat({b.Full(b.ShapeOf(shape), 1, DType::kInt64), b.Ints({-1})}));
  return b.Emit("Reshape", {b.Emit("Expand", {row, b.Concat({b.Min(shape, 1), b.Ints({1})})}), shape});
}

}  // namespace

Value* NoRows(const Node& loop, Builder& b, const Type& type) {
  const auto find = [&](Dim length) {
    if (length.is_number()) return b.Ints({length.value()});
    for (const Values* holders : {&loop.inputs(), &std::as_const(b.model().graph().inputs)}) {
      for (Value* x : *holders) {
        if (!x || !x->type.shape) continue;
        const auto axis = std::ranges::find(x->shape(), length);
        if (axis != x->shape().end()) return b.Length(x, axis - x->shape().begin());
      }
    }
    return b.Ints({0});
  };
  Values lengths = b.Ints({0});
  for (size_t axis = 1; type.shape && axis < type.shape->size(); ++axis)
    lengths.push_back(find((*type.shape)[axis]));
  return b.Full(b.Concat(lengths), 0, type.dtype);
}

void LoopInBranch(Node& loop, Builder& b) {
  Value* begins = loop.input(1);
  if (loop.input(0)) {
    Value* has_passes = b.Greater(loop.input(0), 0);
    if (has_passes->AsReal() != 1) begins = begins->AsReal() == 1 ? has_passes : b.And(begins, has_passes);
  }
  if (begins->AsReal() == 1) return;
  Values untouched(std::from_range, std::span(loop.inputs()).subspan(2));
  for (const Value* stacked : StackedResults(loop)) untouched.push_back(NoRows(loop, b, stacked->type));
  auto then = std::make_unique<Graph>();
  Node& moved = then->InsertBefore(then->end(), "Loop");
  moved.origin = loop.origin;
  moved.SetInputs(loop.inputs());
  moved.SetInput(1, b.Scalar(1, DType::kBool));
  moved.bodies = std::exchange(loop.bodies, {});
  for (const Value* result : loop.outputs()) moved.AddOutput(b.model().NewValue(result->type));
  then->end().SetInputs(moved.outputs());
  loop.op = "If";
  loop.SetInputs(begins);
  loop.bodies.push_back(std::move(then));
  loop.bodies.push_back(std::make_unique<Graph>());
  loop.bodies.back()->end().SetInputs(std::move(untouched));
}

void BranchesAsLoops(Node& branching, Builder& b) {
  if (std::ranges::any_of(branching.outputs(), [](const Value* x) { return x->type.is_sequence; })) return;
  Value* taken = b.Cast(branching.input(0), DType::kInt64);
  Value* skipped = b.Sub(1, taken);
  auto bodies = std::exchange(branching.bodies, {});
  const Values first = RunAsLoop(branching, b, std::move(bodies[0]), taken, branching);
  const Values second = RunAsLoop(branching, b, std::move(bodies[1]), skipped, branching);
  size_t slot = 0;
  const auto next_joined = [&] {
    Value* joined = b.Concat({first[slot], second[slot]});
    ++slot;
    return joined;
  };
  for (Value* old : branching.outputs()) {
    Value* result = next_joined();
    if (HasFilledShape(old)) {
      result = b.Reshape(result, *old->fixed_shape());
    } else {
      result = WithShape(b, result, next_joined());
    }
    result->type = old->type;
    ReplaceUses(old, result);
  }
}

}  // namespace p2o
