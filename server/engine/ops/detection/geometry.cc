#include "engine/ops/detection/geometry.h"

namespace p2o {

Corners CornersOf(Builder& b, Value* boxes) {
  const Values halves = b.Split(boxes, -1, {2, 2});
  return {halves[0], halves[1]};
}

Value* MapSize(Builder& b, Value* map, DType dtype) {
  return b.Cast(b.Concat({b.Length(map, 3), b.Length(map, 2)}), dtype);
}

Value* CellPositions(Builder& b, Value* map, DType dtype) {
  Value* columns = b.Unsqueeze(b.Cast(b.Iota(b.Length(map, 3)), dtype), {1});
  Value* rows = b.Unsqueeze(b.Cast(b.Iota(b.Length(map, 2)), dtype), {1, 2});
  Value* x = b.Mul(columns, b.Reals({1, 0}, dtype));
  return b.Add(x, b.Mul(rows, b.Reals({0, 1}, dtype)));
}

Value* ImageSizes(Builder& b, Value* rows) { return b.Gather(rows, b.Ints({1, 0}), 1); }

Value* ForBothCorners(Builder& b, Value* points) { return b.Concat({points, points}, -1); }

Value* DecodeBoxes(Builder& b, Value* priors, Value* deltas, int extra, Value* largest_log) {
  const auto [low, high] = CornersOf(b, priors);
  const auto [shift, log_growth] = CornersOf(b, deltas);
  Value* size = b.Add(b.Sub(high, low), extra);
  Value* half = b.Mul(size, 0.5);
  Value* middle = b.Add(low, half);
  Value* centre = b.Add(b.Mul(shift, size), middle);
  Value* reach = b.Mul(b.Emit("Exp", {largest_log ? b.Min(log_growth, largest_log) : log_growth}), half);
  return b.Concat({b.Sub(centre, reach), b.Sub(b.Add(centre, reach), extra)}, -1);
}

Value* ClipBoxes(Builder& b, Value* boxes, Value* image_sizes, int extra) {
  return b.Max(b.Min(boxes, ForBothCorners(b, b.Sub(image_sizes, extra))), 0);
}

Value* AreaOfSizes(Builder& b, Value* sizes) {
  Value* width = b.Gather(sizes, b.Int(0), -1);
  return b.Mul(width, b.Gather(sizes, b.Int(1), -1));
}

Value* AreaOfBoxes(Builder& b, Value* boxes, int extra) {
  const auto [low, high] = CornersOf(b, boxes);
  Value* size = b.Sub(high, low);
  Value* is_inverted = b.Less(size, 0);
  return AreaOfSizes(b, b.Where(is_inverted, 0, b.Add(size, extra)));
}

Edges EdgesOf(Builder& b, Value* boxes, int extra) {
  const auto edge = [&](int64_t index) { return b.Gather(boxes, b.Int(index), -1); };
  return {edge(0), edge(1), edge(2), edge(3), AreaOfBoxes(b, boxes, extra)};
}

Value* Overlap(Builder& b, const Edges& first, const Edges& second, int extra) {
  const auto shared_length = [&](size_t low) {
    const size_t high = low + 2;
    Value* is_before = b.Less(first.at(high), second.at(low));
    Value* is_apart = b.Or(is_before, b.Less(second.at(high), first.at(low)));
    Value* end = b.Min(first.at(high), second.at(high));
    return std::pair(b.Add(b.Sub(end, b.Max(first.at(low), second.at(low))), extra), is_apart);
  };
  const auto [width, apart_in_x] = shared_length(0);
  const auto [height, apart_in_y] = shared_length(1);
  Value* shared = b.Mul(width, height);
  Value* ratio = b.Div(shared, b.Sub(b.Add(first.back(), second.back()), shared));
  return b.Where(b.Or(apart_in_x, apart_in_y), 0, ratio);
}

Value* RoundHalfAway(Builder& b, Value* x) {
  Value* magnitude = b.Emit("Floor", {b.Add(b.Emit("Abs", {x}), 0.5)});
  return b.Mul(magnitude, b.Emit("Sign", {x}));
}

}  // namespace p2o
