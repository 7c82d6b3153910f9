#pragma once

// For consumers that divide float32 by multiplying with a reciprocal. The last bit may then be wrong, and
// 61 / 122 * 2 falls short of 1.

#include "engine/graph/builder.h"

namespace p2o {

// Whether this Div's result is soon rounded to whole numbers.
bool IsRoundedSoon(const Node& quotient);
// The same, for a ratio of lengths from which positions are computed. Correcting that costs nothing.
bool SpacesPositions(const Node& quotient);
// It emits a Div again, so it is a guard.
void CorrectQuotient(Node& quotient, Builder& b);
// The same with copies in between, for a consumer that would fuse more steps than it has registers for.
void CorrectQuotientInSteps(Node& quotient, Builder& b);

// For a Mod of float32 whose quotient is below 2^48.
Values ExactRemainder(const Node& node, Builder& b);

}  // namespace p2o
