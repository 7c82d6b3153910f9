#pragma once

// A box is x1, y1, x2, y2 on a last axis of 4, and a point or a size is x, y on a last axis of 2. `extra` is
// 1 where coordinates count pixels, so that a box includes its far edge, and otherwise 0.

#include <array>

#include "engine/graph/builder.h"

namespace p2o {

struct Corners {
  Value* low;
  Value* high;
};
Corners CornersOf(Builder& b, Value* boxes);

// The width and height of an NCHW tensor.
Value* MapSize(Builder& b, Value* map, DType dtype);
// The column and row of each cell of an NCHW tensor, as [H, W, 2].
Value* CellPositions(Builder& b, Value* map, DType dtype);
// Sizes from rows that start with a height and a width.
Value* ImageSizes(Builder& b, Value* rows);
// x, y as x, y, x, y.
Value* ForBothCorners(Builder& b, Value* points);

// Moves and scales `priors` by `deltas`. Null `largest_log` sets no limit on the logarithm of the growth.
Value* DecodeBoxes(Builder& b, Value* priors, Value* deltas, int extra, Value* largest_log = nullptr);
Value* ClipBoxes(Builder& b, Value* boxes, Value* image_sizes, int extra);

// Width times height, without the last axis.
Value* AreaOfSizes(Builder& b, Value* sizes);
// 0 for a box whose corners are the wrong way round.
Value* AreaOfBoxes(Builder& b, Value* boxes, int extra);

// x1, y1, x2, y2 and the area, each on its own, because a short last axis makes a large broadcast slow.
using Edges = std::array<Value*, 5>;
Edges EdgesOf(Builder& b, Value* boxes, int extra);
// Intersection over union as Paddle's NMS has it. The boxes broadcast against each other.
Value* Overlap(Builder& b, const Edges& first, const Edges& second, int extra);

// As C's round, which sends halves away from zero.
Value* RoundHalfAway(Builder& b, Value* x);

}  // namespace p2o
