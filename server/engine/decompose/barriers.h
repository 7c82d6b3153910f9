#pragma once

// For an optimiser that rewrites two neighbours wrongly, and sees through whatever only changes a shape.

#include "engine/graph/builder.h"

namespace p2o {

// The same numbers in other memory, as running sums of one element each.
Value* Copied(Builder& b, Value* x);

// These emit the node again, so they are applied once.
Values WithCopiedResult(const Node& node, Builder& b);
Values WithCopiedOperand(const Node& node, Builder& b);
// Only inside a body, where the first operand comes from outside it.
Values WithCopiedCapture(const Node& node, Builder& b);

}  // namespace p2o
