#pragma once

#include <cstdint>

namespace p2o {

// Bounds on the work that one model may cause. The defaults are far above what real models need.
struct Limits {
  int64_t graph_bytes = int64_t{512} << 20;
  int64_t operators = 2'000'000;  // Paddle operators and operands read, and ONNX values made.
  int nesting = 24;               // Depth of `if` and `while`. Protobuf parses 100 levels, 3 for each.
};

// Tensors of a higher rank are malformed: Paddle itself stops at 9.
inline constexpr int kMaxRank = 16;

}  // namespace p2o
