#pragma once

#include "engine/consumers/profile.h"
#include "engine/graph/builder.h"

namespace p2o {

// Writes each IntWeight as the consumer wants it. The activations must have been expanded.
void ExpandWeights(Model& model, const Quantization& quantization);

}  // namespace p2o
