#pragma once

// For kernels that fail on a tensor without elements. The rewrites emit the node again, so they are applied
// once.

#include "engine/graph/builder.h"

namespace p2o {

bool MayBeZero(Dim length);
// False if the type shows that the tensor has elements, and also if it has no rank.
bool MayBeEmpty(const Value* x);
// `x` if it has elements. Otherwise `fill`, with a length of 1 in the place of each 0.
Value* NeverEmpty(Builder& b, Value* x, const Operand& fill);

// Runs the node on operands that are never empty, and cuts its results to their true shapes. What a reduction
// reads in the place of nothing does not change its result.
Values OnFilledOperands(const Node& node, Builder& b);
// Pads the last axis by one more, and cuts that off again.
Values PadToFilledRows(const Node& node, Builder& b);
// Steps forwards along an axis of length 0.
Values SliceForwardsIfEmpty(const Node& node, Builder& b);

}  // namespace p2o
