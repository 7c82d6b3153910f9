#pragma once

#include "engine/graph/builder.h"
#include "engine/consumers/profile.h"

namespace p2o {

// Writes each IntWeight as the target wants it. The activations must have been expanded.
void ExpandWeights(Model& model, const Target& target);

// Says a DequantizeLinear that has an axis for the opsets before 13. Null for any other node.
Value* DequantizeWithoutAxis(const Node& node, Builder& b);

}  // namespace p2o
