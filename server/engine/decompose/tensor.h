#pragma once

// Operators that move elements, said with plainer ones.

#include "engine/graph/builder.h"

namespace p2o {

Values SplitAtRunTime(const Node& node, Builder& b);
Values SplitByLengths(const Node& node, Builder& b);
Values WrappingPad(const Node& node, Builder& b);
// For any Pad but a constant one.
Values PadByGathering(const Node& node, Builder& b);
Values MaskedTriangle(const Node& node, Builder& b);
Values ReshapeToZeros(const Node& node, Builder& b);
Values ScatterOneByOne(const Node& node, Builder& b);
Values ScatterSumOrProduct(const Node& node, Builder& b);
Values ScatterExtreme(const Node& node, Builder& b);
Values ScatterInFloat32(const Node& node, Builder& b);
Values GatherFromEnd(const Node& node, Builder& b);
Values ExpandedScalar(const Node& node, Builder& b);

}  // namespace p2o
