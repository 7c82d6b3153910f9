#pragma once

// Comparisons, extremes, powers and bits, for the types or opsets that lack them.

#include "engine/graph/builder.h"

namespace p2o {

Values OrEqual(const Node& node, Builder& b);
Values IntegerExtreme(const Node& node, Builder& b);
Values ClipOtherTypes(const Node& node, Builder& b);
// Whether an operand of this int64 node may reach 2^31. No length does.
bool MayPassInt32(const Node& node);
Values Float64Sigmoid(const Node& node, Builder& b);
Values PowOfOneType(const Node& node, Builder& b);
Values BitwiseByArithmetic(const Node& node, Builder& b);
Values NotBySubtracting(const Node& node, Builder& b);

}  // namespace p2o
