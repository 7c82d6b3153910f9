#pragma once

// Elementwise formulas that ONNX has no operator for, and the types that they are computed in.

#include <functional>

#include "engine/graph/builder.h"

namespace p2o {

// Paddle's real functions take integers as float32.
Value* AsFloat(Builder& b, Value* x);
// Also widens half precision, which is too coarse for the steps of a formula.
Value* AsWideFloat(Builder& b, Value* x);
// Runs `compute` on AsWideFloat(x), and gives the result the type of AsFloat(x).
Value* InWideFloat(Builder& b, Value* x, const std::function<Value*(Value*)>& compute);
// The same in float64.
Value* InFloat64(Builder& b, Value* x, const std::function<Value*(Value*)>& compute);

// The largest finite number of a float type.
double LargestFinite(DType dtype);

// These take any type.
Value* IsNan(Builder& b, Value* x);
Value* IsInfinite(Builder& b, Value* x);
Value* Truncate(Builder& b, Value* x);

// Whether the sign bit of a float is set, as it is in -0.
Value* SignBit(Builder& b, Value* x);
// `x` with its sign changed where `flags` hold. It keeps a zero's sign, which a runtime's Where loses.
Value* NegateWhere(Builder& b, Value* flags, Value* x);

// log(1 + x), accurate near 0.
Value* Log1p(Builder& b, Value* x);

// The quotient of two integers, rounded down.
Value* FloorQuotient(Builder& b, Value* x, Value* y);
// True only if the way that the integers `x` were made rules out a negative one.
bool IsNeverNegative(const Value* x);

// Whether any of `flags` holds along the axes.
Value* Any(Builder& b, Value* flags, const std::vector<int64_t>& axes, bool keep_dims = false);

}  // namespace p2o
