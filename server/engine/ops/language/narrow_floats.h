#pragma once

// Exact arithmetic on the exponents of float32.

#include "engine/graph/builder.h"

namespace p2o {

struct FloatFormat {
  int fraction_bits;
  int lowest_exponent;  // Of a normal number.
  int highest_exponent;
};

inline constexpr FloatFormat kFloat8E4M3{3, -6, 8};
inline constexpr FloatFormat kFloat16{10, -14, 15};
inline constexpr FloatFormat kBfloat16{7, -126, 127};

// The largest power of two that is not above `x`, which lies in the format's normal range.
Value* PowerOfTwoBelow(Builder& b, Value* x, const FloatFormat& format);
// The format's nearest number, still as float32. A runtime may drop a Cast there and back.
Value* RoundedTo(Builder& b, Value* x, const FloatFormat& format);

}  // namespace p2o
