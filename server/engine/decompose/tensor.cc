#include "engine/decompose/tensor.h"

#include <algorithm>

#include "engine/ops/reshaping.h"

namespace p2o {
namespace {

// For each update of a scattering node, the place of its target in row-major order.
Value* Targets(const Node& node, Builder& b) {
  Value* x = node.input(0);
  Value* places = ReshapeExactly(b, b.Iota(b.Emit("Size", {x})), b.ShapeOf(x));
  if (node.Is("ScatterND")) return b.AsVector(b.Emit("GatherND", {places, node.input(1)}));
  return b.AsVector(b.Emit("GatherElements", {places, node.input(1)}, {{"axis", node.Int("axis", 0)}}));
}

// Each round applies one of the updates that wait for each element, so memory stays linear. An update that
// must wait, or is done, goes to a spare element at the end.
Value* ScatterInRounds(const Node& node, Builder& b, std::string_view combine) {
  Value* x = node.input(0);
  Value* updates = b.AsVector(node.input(2));
  Value* spare = b.Emit("Size", {x});
  Value* padded = b.Concat({b.AsVector(x), b.Full({1}, 0, x->dtype())});
  Value* unclaimed = b.Full(b.ShapeOf(padded), 0, DType::kInt64);
  Value* numbers = b.Iota(b.ShapeOf(updates));
  const auto round = [&](Value* /*pass*/, const Values& carried) {
    Value* flat = carried[0];
    Value* waiting = carried[1];
    Value* claims = b.Emit("ScatterElements", {unclaimed, waiting, numbers});
    Value* has_turn = b.Equal(b.Gather(claims, waiting), numbers);
    Value* targets = b.Where(has_turn, waiting, spare);
    flat = b.Emit("ScatterElements", {flat, targets, b.Binary(combine, b.Gather(flat, targets), updates)});
    waiting = b.Where(has_turn, spare, waiting);
    Value* left = b.Reduce("ReduceSum", b.Cast(b.Less(waiting, spare), DType::kInt64), {0}, false);
    return LoopStep{.condition = b.Greater(left, 0), .carried = {flat, waiting}};
  };
  Value* flat = b.Loop(nullptr, b.Scalar(1, DType::kBool), {padded, Targets(node, b)}, round).front();
  return ReshapeExactly(b, b.Slice(flat, {0}, {0}, {-1}), b.ShapeOf(x));
}

}  // namespace

Values SplitAtRunTime(const Node& node, Builder& b) {
  if (!node.input(1) || node.input(1)->constant) return {};
  Values parts;
  Value* start = b.Ints({0});
  for (Value* length : b.SplitEvenly(node.input(1), 0, std::ssize(node.outputs()))) {
    Value* end = b.Add(start, length);
    parts.push_back(b.Slice(node.input(0), {node.Int("axis", 0)}, start, end));
    start = end;
  }
  return parts;
}

Values SplitByLengths(const Node& node, Builder& b) {
  const int64_t axis = node.Int("axis", 0);
  const Dim length = node.input(0)->dim(axis);
  if (node.input(1) || (length.is_number() && length.value() > 0)) return {};
  const int64_t parts = std::ssize(node.outputs());
  return b.Split(node.input(0), axis, b.Expand(b.Div(b.Length(node.input(0), axis), parts), {parts}));
}

Values PadByGathering(const Node& node, Builder& b) {
  const std::string mode = node.String("mode", "constant");
  if (mode == "constant" || node.input(3)) return {};
  Value* x = node.input(0);
  const Values pads = b.SplitEvenly(node.input(1), 0, 2 * x->rank());
  for (int64_t axis = 0; axis < x->rank(); ++axis) {
    Value* before = pads[axis];
    Value* after = pads[x->rank() + axis];
    if (before->AsReal() == 0 && after->AsReal() == 0) continue;
    Value* length = b.Length(x, axis);
    Value* positions = b.Sub(b.Iota(b.Add(length, b.Add(before, after))), before);
    if (mode == "wrap") {
      positions = b.Emit("Mod", {positions, length});
    } else {
      Value* last = b.Sub(length, 1);
      if (mode == "reflect") positions = b.Max(positions, b.Sub(0, positions));
      positions = b.Min(positions, mode == "reflect" ? b.Sub(b.Mul(last, 2), positions) : last);
      positions = b.Max(positions, 0);
    }
    x = b.Gather(x, positions, axis);
  }
  return x;
}

Values WrappingPad(const Node& node, Builder& b) {
  return node.String("mode", "") == "wrap" ? PadByGathering(node, b) : Values();
}

Values MaskedTriangle(const Node& node, Builder& b) {
  Value* x = node.input(0);
  Value* offset = node.input(1) ? b.AsScalar(node.input(1)) : b.Int(0);
  Value* numbers = DiagonalNumbers(b, b.Length(x, -2), b.Length(x, -1));
  return b.Where(node.Int("upper", 1) ? b.Less(numbers, offset) : b.Greater(numbers, offset), 0, x);
}

// Without `allowzero` a 0 copies a length, so the tensor first gets a length of 0 on each such axis.
Values ReshapeToZeros(const Node& node, Builder& b) {
  if (node.Int("allowzero", 0) == 0) return {};
  Value* shape = node.input(1);
  std::vector<int64_t> row(node.output()->rank(), 1);
  row.push_back(-1);
  Value* zeros = b.Concat({b.Cast(b.Cast(shape, DType::kBool), DType::kInt64), b.Ints({1})});
  return b.Reshape(b.Expand(b.Reshape(node.input(0), row), zeros), shape);
}

Values ScatterOneByOne(const Node& node, Builder& b) {
  const std::string reduction = node.String("reduction", "none");
  if (reduction == "none") return {};
  Value* flat =
      b.Emit("ScatterElements", {b.AsVector(node.input(0)), Targets(node, b), b.AsVector(node.input(2))},
             {{"reduction", reduction}});
  return ReshapeExactly(b, flat, b.ShapeOf(node.input(0)));
}

Values ScatterSumOrProduct(const Node& node, Builder& b) {
  const std::string reduction = node.String("reduction", "none");
  if (reduction != "add" && reduction != "mul") return {};
  return ScatterInRounds(node, b, reduction == "add" ? "Add" : "Mul");
}

Values ScatterExtreme(const Node& node, Builder& b) {
  const std::string reduction = node.String("reduction", "none");
  if (reduction != "max" && reduction != "min") return {};
  return ScatterInRounds(node, b, reduction == "max" ? "Max" : "Min");
}

Values ScatterInFloat32(const Node& node, Builder& b) {
  if (node.input(0)->dtype() != DType::kFloat16 || node.String("reduction", "none") == "none") return {};
  Value* wide =
      b.Emit(node.op,
             {b.Cast(node.input(0), DType::kFloat32), node.input(1), b.Cast(node.input(2), DType::kFloat32)},
             node.attributes);
  return b.Cast(wide, DType::kFloat16);
}

// Negative indices came with opset 11. Respelling handles an axis whose length is known.
Values GatherFromEnd(const Node& node, Builder& b) {
  Value* x = node.input(0);
  Value* indices = node.input(1);
  const int64_t axis = node.Int("axis", 0);
  if (!indices->constant || x->dim(axis).is_number()) return {};
  std::vector<int64_t> wraps = indices->constant->Ints();
  for (int64_t& index : wraps) index = index < 0 ? 1 : 0;
  if (!std::ranges::contains(wraps, 1)) return {};
  Value* lengths = b.Mul(b.Constant(Tensor::FromInts(DType::kInt64, indices->constant->shape(), wraps)),
                         b.AsScalar(b.Length(x, axis)));
  return b.Gather(x, b.Add(b.Cast(indices, DType::kInt64), lengths), axis);
}

Values ExpandedScalar(const Node& node, Builder& b) {
  const auto* fill = node.Find<Tensor>("value");
  if (fill == nullptr) return {};
  return b.Emit("Expand", {b.Constant(fill->Reshaped({})), node.input(0)});
}

}  // namespace p2o
