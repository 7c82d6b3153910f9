#pragma once

// Finding integers among others.

#include "engine/graph/builder.h"

namespace p2o {

struct Distinct {
  Value* values;
  Value* firsts;  // Where each of them first is.
  Value* groups;  // Which of them each element is.
};

// The distinct elements of an int64 vector, in rising order, or else as they come.
Distinct DistinctOf(Builder& b, Value* x, bool sorted = true);

// The first place in the vector `table` of each element of `wanted`, or the table's length if it has none.
Value* PlacesIn(Builder& b, Value* table, Value* wanted);

// The rows of `x` at `places`. One past the last row stands for zeros.
Value* RowsOrZeros(Builder& b, Value* x, Value* places);

}  // namespace p2o
