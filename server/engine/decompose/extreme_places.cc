#include "engine/decompose/extreme_places.h"

#include <algorithm>

namespace p2o {

Values PlaceByTopK(const Node& node, Builder& b) {
  Value* x = node.input(0);
  const int64_t axis = x->Axis(node.Int("axis", 0));
  // A runtime's TopK crashes if an axis before its own is empty.
  const auto is_filled = [](Dim length) { return length.is_number() && length != 0; };
  const int64_t place = std::ranges::all_of(std::span(x->shape()).first(axis), is_filled) ? axis : 0;
  const Values first = b.EmitMany("TopK", {b.MoveAxis(x, axis, place), b.Ints({1})},
                                  {{"axis", place}, {"largest", node.Is("ArgMax")}}, 2);
  return node.Int("keepdims", 1) != 0 ? b.MoveAxis(first[1], place, axis) : b.Squeeze(first[1], {place});
}

Values PlaceByComparing(const Node& node, Builder& b) {
  Value* x = node.input(0);
  const bool is_max = node.Is("ArgMax");
  Value* extreme = b.Reduce(is_max ? "ReduceMax" : "ReduceMin", x, {node.Int("axis", 0)}, true);
  Value* falls_short = is_max ? b.Less(x, extreme) : b.Less(extreme, x);
  return b.Emit("ArgMin", {b.Cast(falls_short, DType::kFloat32)}, node.attributes);
}

}  // namespace p2o
