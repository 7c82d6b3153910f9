#pragma once

// Sums and products of integers that float64 would round, from Add, Mul and CumSum, which wrap.

#include "engine/graph/builder.h"

namespace p2o {

Values ExactSumOfHalves(const Node& node, Builder& b);
Values ExactRunningSum(const Node& node, Builder& b);
// The same, however small the terms are.
Values RunningSum(const Node& node, Builder& b);
Values ExactProduct(const Node& node, Builder& b);
// The same product, for any type.
Values ProductByHalving(const Node& node, Builder& b);

}  // namespace p2o
