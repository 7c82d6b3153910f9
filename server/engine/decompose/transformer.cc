#include "engine/decompose/transformer.h"

#include <algorithm>

#include "engine/ops/reshaping.h"

namespace p2o {
namespace {

// Its operands are [batch, tokens, heads * width] rather than [batch, heads, tokens, width].
bool IsPacked(const Node& attention) { return attention.input(0)->rank() == 3; }

bool IsFixed(const Value* x) { return !x || x->fixed_shape(); }

bool IsFilled(const Value* x) {
  return IsFixed(x) || (x->producer() && x->producer()->Is("Pad") && !x->producer()->input(1)->constant);
}

// `like` has the same empty axes. A lone key of zeros gives zeros, as no keys do.
Value* Filled(Builder& b, Value* x, Value* like) {
  Value* missing = b.Cast(b.Equal(b.ShapeOf(like), 0), DType::kInt64);
  Value* padded = b.Emit("Pad", {x, b.Concat({b.Ints(std::vector<int64_t>(x->rank(), 0)), missing})});
  for (int64_t axis = 0; axis < x->rank(); ++axis) {
    if (x->dim(axis).is_number()) (*padded->type.shape)[axis] = x->dim(axis);
  }
  return padded;
}

Value* TypedLike(Value* y, const Node& node) {
  y->type = node.output()->type;
  return y;
}

}  // namespace

Values AttentionOnFilledAxes(const Node& node, Builder& b) {
  if (std::ranges::all_of(node.inputs(), IsFilled)) return {};
  Values inputs;
  for (Value* x : node.inputs()) {
    const bool is_values = inputs.size() == 2;
    inputs.push_back(IsFixed(x) ? x : Filled(b, x, is_values ? node.input(1) : x));
  }
  Value* y = b.Emit("Attention", inputs, node.attributes);
  if (IsFixed(node.input(0))) return TypedLike(y, node);
  const std::vector<int64_t> axes = {0, IsPacked(node) ? 1 : 2};
  Value* ends = b.Gather(b.ShapeOf(node.input(0)), b.Ints(axes));
  return TypedLike(b.Emit("Slice", {y, b.Ints({0, 0}), ends, b.Ints(axes)}), node);
}

Values AttentionWithoutGroups(const Node& node, Builder& b) {
  Value* q = node.input(0);
  const bool is_packed = IsPacked(node);
  const int64_t heads = is_packed ? node.Int("q_num_heads", 1) : q->FixedDim(1);
  const int64_t groups = is_packed ? node.Int("kv_num_heads", 1) : node.input(1)->FixedDim(1);
  const int64_t members = heads / groups;
  if (members == 1) return {};
  Value* batch = b.Length(q, 0);
  Value* tokens = b.Length(q, is_packed ? 1 : 2);
  const auto shaped = [&](Value* x, const Values& lengths, const Shape& shape) {
    Value* result = ReshapeExactly(b, x, b.Concat(lengths));
    if (result->producer()) result->type.shape = shape;
    return result;
  };
  const Dim rows = b.model().symbols().Mul(q->dim(is_packed ? 1 : 2), members);
  Values inputs = node.inputs();
  if (Value* mask = node.input(3)) {
    std::vector<int64_t> repeats(mask->rank(), 1);
    repeats.end()[-2] = members;
    inputs[3] = b.Emit("Tile", {mask, b.Ints(repeats)});
  }
  const int64_t width = q->FixedDim(-1);
  const int64_t result_width = node.output()->FixedDim(-1);
  if (!is_packed) {
    inputs[0] = shaped(q, {batch, b.Ints({groups}), b.Mul(tokens, members), b.Ints({width})},
                       {q->dim(0), groups, rows, width});
    return shaped(b.Emit("Attention", inputs, node.attributes),
                  {batch, b.Ints({heads}), tokens, b.Ints({result_width})}, node.output()->shape());
  }
  Value* by_member = b.MoveAxis(b.Reshape(q, {0, 0, groups, members, width / heads}), 3, 1);
  inputs[0] = shaped(by_member, {batch, b.Mul(tokens, members), b.Ints({width / members})},
                     {q->dim(0), rows, width / members});
  Value* y = b.Emit("Attention", inputs,
                    {{"scale", node.Float("scale", 1)}, {"q_num_heads", groups}, {"kv_num_heads", groups}});
  y = shaped(y, {batch, b.Ints({members}), tokens, b.Ints({groups, result_width / heads})},
             {q->dim(0), members, q->dim(1), groups, result_width / heads});
  return TypedLike(b.Reshape(b.MoveAxis(y, 1, 3), {0, 0, result_width}), node);
}

}  // namespace p2o
