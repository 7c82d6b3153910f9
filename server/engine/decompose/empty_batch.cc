#include "engine/decompose/empty_batch.h"

#include "engine/decompose/empty_operands.h"

namespace p2o {

bool MayHaveNoSequences(const Node& node) {
  const Value* x = node.input(0);
  if (node.input(4) || node.String("direction", "forward") == "bidirectional") return false;
  return x->type.shape && (!x->dim(1).is_number() || x->dim(1) == 0);
}

Values RequireSequences(const Node& /*node*/, Builder& /*b*/) { throw Unsupported("its batch may be empty"); }

void AddSpareSequence(Node& node, Builder& b) {
  Value* batch = b.Length(node.input(0), 1);
  Value* at_least_one = b.Add(batch, b.Cast(b.Equal(batch, 0), DType::kInt64));
  Values inputs = node.inputs();
  // The steps and the two states.
  for (const size_t slot : {0, 5, 6}) {
    if (Value* operand = node.input(slot))
      inputs[slot] = b.Slice(b.Emit("Pad", {operand, b.Ints({0, 0, 0, 0, 1, 0})}), {1}, {0}, at_least_one);
  }
  Values results = b.EmitMany(node.op, inputs, node.attributes, node.outputs().size());
  results.front()->producer()->name = node.name;
  for (size_t i = 0; i < results.size(); ++i) {
    if (node.output(i)->uses().empty()) continue;
    results[i] = b.Emit("Slice", {results[i], b.Ints({0}), batch, b.Ints({results[i]->rank() - 2})});
    results[i]->type = node.output(i)->type;
  }
  ReplaceNode(node, results);
}

// Concat rather than Pad, so that a consumer still knows the other lengths.
Values PoolOfFilledBatch(const Node& node, Builder& b) {
  Value* x = node.input(0);
  if (!x->type.shape) return {};
  std::vector<int64_t> axes = {0, 1};
  std::erase_if(axes, [&](int64_t axis) { return !MayBeZero(x->dim(axis)); });
  if (axes.empty()) return {};
  Value* filled = x;
  for (const int64_t axis : axes) {
    Value* missing = b.Cast(b.Equal(b.Length(x, axis), 0), DType::kInt64);
    Value* shape = b.Concat({b.ShapeOf(filled, 0, axis), missing, b.ShapeOf(filled, axis + 1, x->rank())});
    filled = b.Concat({filled, b.Full(shape, 0, x->dtype())}, axis);
  }
  Values results = b.EmitMany(node.op, {filled}, node.attributes, node.outputs().size());
  for (Value*& result : results) {
    for (const int64_t axis : axes) result = b.Slice(result, {axis}, {0}, b.Length(x, axis));
  }
  return results;
}

}  // namespace p2o
