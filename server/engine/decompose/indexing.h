#pragma once

// Gathering and scattering, for consumers that lack an operator or take only some of its operands.

#include "engine/graph/builder.h"

namespace p2o {

Values GatherNdByGather(const Node& node, Builder& b);
// Each row looks for the last update that names it. Only for fixed sizes, and few enough pairs.
Values ScatterNdByComparing(const Node& node, Builder& b);

// These emit the node again, so they are applied once.
// Cuts the data to the indices' lengths on all the other axes.
Values GatherElementsOfEqualShape(const Node& node, Builder& b);
// Makes the data at least as long as the indices on the axis.
Values ScatterElementsWithRoom(const Node& node, Builder& b);

}  // namespace p2o
