#pragma once

// The graph has no float8 type. Inside a model such a tensor is float32 that holds only E4M3's numbers.

#include "engine/graph/builder.h"

namespace p2o {

struct Float8Blocks {
  bool is_square = false;  // 128 by 128. Otherwise a block is 128 numbers of one row.
  bool has_power_of_two_scales = false;
  double least_range = 0;
};

// The float8 numbers of a matrix, and for each block the factor that restores it.
Values QuantizedToFloat8(Builder& b, Value* x, const Float8Blocks& blocks);

}  // namespace p2o
