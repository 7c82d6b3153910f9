#pragma once

// Pieces of matrix algorithms. A matrix is the last two axes of a tensor, and the axes before them are a
// batch.

#include "engine/graph/builder.h"

namespace p2o {

Value* Transposed(Builder& b, Value* x);

// Each element's index along an axis, shaped to broadcast against `x`.
Value* PositionsAlong(Builder& b, Value* x, int64_t axis);

// These keep both axes. `index` is a scalar.
Value* MatrixRow(Builder& b, Value* x, Value* index);
Value* MatrixColumn(Builder& b, Value* x, Value* index);

// The smaller of the height and the width, 1-D.
Value* DiagonalLength(Builder& b, Value* x);

// Ones on the diagonal, in the type and batch of `like`. The lengths are 1-D.
Value* IdentityMatrix(Builder& b, Value* like, Value* height, Value* width);

// `x` with its batch broadcast against that of `other`.
Value* InBatchOf(Builder& b, Value* x, Value* other);

enum class Triangle : uint8_t { kLower, kUpper };
enum class Diagonal : uint8_t { kStored, kOnes };

// Zeros outside the triangle.
Value* KeepTriangle(Builder& b, Value* x, Triangle triangle);

// The x for which a x = y, by substitution. Only the named triangle of `a` is read.
Value* SolveTriangular(Builder& b, Value* a, Value* y, Triangle triangle,
                       Diagonal diagonal = Diagonal::kStored);

}  // namespace p2o
