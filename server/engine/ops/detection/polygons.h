#pragma once

// A polygon is x1, y1, ..., xn, yn on a last axis. It may be concave, run either way round, and cross itself.
// As in Paddle, a point is inside if an odd number of edges lie above it.

#include "engine/graph/builder.h"

namespace p2o {

// K polygons, ready to be compared.
struct Polygons {
  Value* outlines;  // [K, 5, pieces]: straight pieces, each of which bounds the inside from above or below.
  Value* measures;  // [K, 3]: the area or else -1, the width and the height.
  Value* low;       // [K, 2]: the least x and y.
  Value* high;
  Value* may_cross;  // [K, 1]. The area of one that crosses itself is a sum in which loops cancel.
};
// `corners` is [K, 2n], and K is not 0.
Polygons PolygonsOf(Builder& b, Value* corners);

// Intersection over union as Paddle's NMS has it. `first` and `second` list polygons, and broadcast.
Value* OverlapOfPairs(Builder& b, const Polygons& all, Value* first, Value* second);

}  // namespace p2o
