#pragma once

#include <limits>
#include <span>
#include <string>

#include "engine/graph/tensor.h"
#include "verify/recording.h"

namespace p2o::verify {

struct Difference {
  double error = std::numeric_limits<double>::infinity();  // What the tolerance applies to.
  double largest = std::numeric_limits<double>::infinity();
  std::string detail;
};

// The error is the largest difference in units of the expected numbers' spread, so that one tolerance suits
// probabilities and pixel coordinates alike.
Difference CompareReals(std::span<const double> actual, std::span<const double> expected);

// For integers the error is the share that differ. Floats of different widths may be compared.
Difference Compare(const Tensor& actual, const Expected& expected);

// True for a table whose rows are a class, a score and a box, and perhaps more.
bool IsDetectionTable(const Tensor& actual, const Expected& expected);

// Pairs such rows in any order. The error is the worst pair's, or the share of rows left over if that is
// more.
Difference CompareRows(const Tensor& actual, const Tensor& expected, double tolerance);

}  // namespace p2o::verify
