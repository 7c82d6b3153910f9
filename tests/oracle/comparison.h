#pragma once

#include "tests/oracle/tensor.h"

namespace p2o::oracle {

struct Allowance {
  bool random = false;
  const ElementType* precision = nullptr;  // A narrower type, whose tolerance then applies to floats.
};

// Throws Mismatch unless the type, the shape and the values (for a random case, their distribution) agree.
void CompareOutput(const Tensor& actual, const Tensor& expected, const Allowance& allowance);

}  // namespace p2o::oracle
