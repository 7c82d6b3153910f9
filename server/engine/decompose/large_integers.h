#pragma once

// For consumers that hold int64 in int32, and pass integers through float32 in all but Add, Sub and Mul.
// Those three wrap, so they can correct what float32 estimates. Each rewrite leaves small integers alone.

#include "engine/graph/builder.h"

namespace p2o {

// Right for every type.
Value* ExactlyLess(Builder& b, Value* x, Value* y);
Value* ExactlyEqual(Builder& b, Value* x, Value* y);

Values CompareLargeIntegers(const Node& node, Builder& b);
// For Div and Mod.
Values DivideLargeIntegers(const Node& node, Builder& b);
Values SelectLargeIntegers(const Node& node, Builder& b);
// For Max, Min, Clip and Relu.
Values BoundLargeIntegers(const Node& node, Builder& b);
// For ReduceMax and ReduceMin.
Values PickLargeInteger(const Node& node, Builder& b);
Values SumLargeIntegers(const Node& node, Builder& b);
// For MatMul and the reductions.
Values SmallIntegersAsReals(const Node& node, Builder& b);
// Unless the exponent is not a small constant.
Values IntegerPowerByProducts(const Node& node, Builder& b);

// Whether an int64 constant that the node computes with lies outside int32.
bool HasWideConstant(const Node& node);
// Moves such a constant to the end of int32, where it only stands for "no bound".
Values ClampWideBounds(const Node& node, Builder& b);
// Whether this int64 Mul or Mod has the large constants of a hash, whose terms will not fit int32.
bool LooksLikeHash(const Node& node);

}  // namespace p2o
