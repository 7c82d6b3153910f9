#pragma once

// Spells out what ONNX lets an operand leave open.

#include "engine/graph/builder.h"

namespace p2o {

// A LayerNormalization, with zeros if it has none.
Values WithBias(const Node& normalization, Builder& b);
// Repeats a MatMul's operand over the axes on which the other's batch may be empty. A matrix on the right
// needs none, so a vector there becomes one.
Values ProductOfWholeBatches(const Node& product, Builder& b);

bool SamplesZerosOutside(const Node& sampling);
// Draws a GridSample's far points nearer, though not near enough to touch the image.
void BoundGrid(Node& sampling, Builder& b);

}  // namespace p2o
