#pragma once

#include <cstdint>
#include <vector>

#include "engine/graph/builder.h"

namespace p2o {

// How Paddle stores a quantized weight of [rows, columns] for NVIDIA's tensor cores: as int8 of
// [columns * bits / 8, rows]. Half the range is added to each number, and of two 4-bit ones the first lies
// low.
//
// With n = 16 / bits, the numbers form blocks of n * rows. From sm75 a block holds n columns, which take
// turns every 64 rows, and each run of 8 * n rows is stored as the transpose of [n, 8]. On sm70 the matrix
// stays in its order, but that each run of 2 * n columns is stored as the transpose of [n, 2].
class WeightPacking {
 public:
  // Refuses a layout that no kernel has.
  WeightPacking(int64_t rows, int64_t columns, int64_t bits, int64_t architecture);

  // int8 of [rows, columns]. A constant's bytes are not read until the result's are.
  Value* Unpacked(Builder& b, Value* stored) const;
  // `integers` are float32.
  Value* Packed(Builder& b, Value* integers) const;

 private:
  int64_t rows_;
  int64_t columns_;
  int64_t bits_;
  bool is_by_columns_;
  std::vector<int64_t> lengths_;  // The stored numbers as a tensor, whose first axis counts the blocks.
  std::vector<int64_t> order_;    // The transposition that puts them in order.
};

}  // namespace p2o
