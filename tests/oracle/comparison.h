#pragma once

#include "tests/oracle/recording.h"
#include "tests/oracle/tensor.h"

namespace p2o::oracle {

// Throws Mismatch unless the type, the shape and the values (for a random case, their distribution) agree.
void CompareOutput(const Tensor& actual, const Tensor& expected, const Recording& recording);

}  // namespace p2o::oracle
