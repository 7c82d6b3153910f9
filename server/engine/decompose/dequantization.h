#pragma once

// Dequantizing with the scales in a Mul of their own.

#include <optional>

#include "engine/graph/builder.h"

namespace p2o {

Value* ScaledAfterwards(Builder& b, Value* integers, Value* steps, std::optional<int64_t> axis);
Values DequantizeWithoutAxis(const Node& node, Builder& b);

}  // namespace p2o
