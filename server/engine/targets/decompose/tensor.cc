#include <array>

#include "engine/targets/decompose/decompositions.h"

namespace p2o {
namespace {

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

Values WrappingPad(const Node& node, Builder& b) {
  if (node.String("mode", "") != "wrap" || node.input(3)) return {};
  Value* x = node.input(0);
  const Values pads = b.SplitEvenly(node.input(1), 0, 2 * x->rank());
  for (int64_t axis = 0; axis < x->rank(); ++axis) {
    Value* before = pads[axis];
    Value* after = pads[x->rank() + axis];
    if (before->AsReal() == 0 && after->AsReal() == 0) continue;
    Value* length = b.Length(x, axis);
    Value* positions = b.Sub(b.Iota(b.Add(length, b.Add(before, after))), before);
    x = b.Gather(x, b.Emit("Mod", {positions, length}), axis);
  }
  return x;
}

constexpr auto kDecompositions = std::to_array<Decomposition>({
    {"Pad", 19, WrappingPad},
    {"Split", 13, SplitAtRunTime},
});

}  // namespace

Decompositions TensorDecompositions() { return kDecompositions; }

}  // namespace p2o
