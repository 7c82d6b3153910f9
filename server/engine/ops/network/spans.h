#pragma once

#include <vector>

#include "engine/graph/builder.h"

namespace p2o {

// Pooling windows along one axis that need not be alike. Window i covers [starts[i], ends[i]), and is not
// empty.
struct Spans {
  Value* starts;  // A column: [windows, 1].
  Value* ends;
  Value* widest;  // One element, which no window is wider than.
};

// Window i covers [floor(i * length / count), ceil((i + 1) * length / count)). Both have one element.
Spans AdaptiveSpans(Builder& b, Value* length, Value* count);

Value* PoolSpans(Builder& b, Value* x, int64_t axis, const Spans& spans, bool is_max);

// The number of each spatial position of `x`, row by row, with lengths of 1 for the batch and the channels.
Value* SpatialIndices(Builder& b, Value* x);

// The largest element of each window, and the entry of `indices` where it first occurs. There is one Spans
// for each spatial axis.
Values MaxOfSpans(Builder& b, Value* x, Value* indices, const std::vector<Spans>& spans);

}  // namespace p2o
