#pragma once

#include "engine/graph/builder.h"

namespace p2o {

// Merges the axes from `first` up to but excluding `end` into one. No axes merge into a length of 1.
Value* MergeAxes(Builder& b, Value* x, int64_t first, int64_t end);

// `x` as a matrix whose rows are the axes before `axis`.
Value* AsMatrix(Builder& b, Value* x, int64_t axis);

// Reshapes to these lengths, of which a 0 is a length like any other.
Value* ReshapeExactly(Builder& b, Value* x, Value* shape);

// Adds or removes leading axes of length 1.
Value* WithRank(Builder& b, Value* x, int64_t rank);

// Joins tensors of one shape along a new axis.
Value* Stacked(Builder& b, Values parts, int64_t axis);

// Expands each tensor to the shape that all broadcast to.
Values Broadcast(Builder& b, Values tensors);

// A matrix that holds column - row: 0 on the main diagonal, and positive above it.
Value* DiagonalNumbers(Builder& b, const Operand& rows, const Operand& columns);

}  // namespace p2o
