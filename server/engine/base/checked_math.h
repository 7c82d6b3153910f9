#pragma once

#include <cstdint>
#include <span>

#include "engine/base/error.h"

namespace p2o {

// Arithmetic on sizes that a file supplies.

inline int64_t CheckedAdd(int64_t a, int64_t b) {
  int64_t sum = 0;
  if (__builtin_add_overflow(a, b, &sum)) throw MalformedGraph("a size does not fit in 64 bits");
  return sum;
}

inline int64_t CheckedMul(int64_t a, int64_t b) {
  int64_t product = 0;
  if (__builtin_mul_overflow(a, b, &product)) throw MalformedGraph("a size does not fit in 64 bits");
  return product;
}

inline int64_t CheckedProduct(std::span<const int64_t> factors) {
  int64_t product = 1;
  for (const int64_t factor : factors) product = CheckedMul(product, factor);
  return product;
}

}  // namespace p2o
