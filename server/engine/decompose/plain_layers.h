#pragma once

// Layers, for kernels that take only some forms of their operands.

#include "engine/graph/builder.h"

namespace p2o {

// A line as an image of one row, and a volume first by planes and then across them.
Values ResizeAsImages(const Node& node, Builder& b);
Values LinearResizeByGathering(const Node& node, Builder& b);
Values PointwiseConvolutionAsProduct(const Node& node, Builder& b);
// Gives each vector a second axis.
Values ProductOfMatrices(const Node& node, Builder& b);
// Unless its constant slope is one number, or one for each channel.
Values PReluAcrossChannels(const Node& node, Builder& b);
Values BatchNormalizationFormula(const Node& node, Builder& b);

// These emit the node again, so they are applied once.
// Subtracts from each group its first element, so that a variance from sums of squares keeps its digits.
Values NormalizeShifted(const Node& node, Builder& b);

}  // namespace p2o
