#pragma once

// Arithmetic whose kernels go wrong at the ends of a type: large numbers, NaN, or the digits of float64.

#include "engine/graph/builder.h"

namespace p2o {

Values SoftplusFormula(const Node& node, Builder& b);
// Also for LogSoftmax.
Values SoftmaxFormula(const Node& node, Builder& b);
// For a Clip with both bounds.
Values ClipByExtremes(const Node& node, Builder& b);
Values IntegerMeanByDividing(const Node& node, Builder& b);
// A running count of flags in float32, if they are few enough for it to be exact.
Values CountFlagsInReals(const Node& node, Builder& b);
Values IsInfByComparing(const Node& node, Builder& b);
Values IntegerModByDividing(const Node& node, Builder& b);

// From arithmetic and Exp in float64, and at most a first guess in float32.
Values Float64Floor(const Node& node, Builder& b);
Values Float64Log(const Node& node, Builder& b);
Values Float64Tanh(const Node& node, Builder& b);

// These emit the node again, so they are applied once.
// A series for small numbers.
Values TanhNearZero(const Node& node, Builder& b);
Values SignKeepingNan(const Node& node, Builder& b);
// 1 to any power, and anything to the power of 0.
Values PowKeepingOnes(const Node& node, Builder& b);
// Gives an integer base without axes one.
Values IntegerPowerOfVector(const Node& node, Builder& b);
// Takes whole turns off an angle, in float64.
Values WithinOneTurn(const Node& node, Builder& b);
// Expands both operands to the shape of the result.
Values OnExpandedOperands(const Node& node, Builder& b);
// Wraps an integer before a Cast that would saturate it.
Values WrappingCast(const Node& node, Builder& b);
// Computes a node of float16 in float32.
void WidenFromHalf(Node& node, Builder& b);

}  // namespace p2o
