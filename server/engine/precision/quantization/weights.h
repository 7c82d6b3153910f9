#pragma once

#include "engine/graph/builder.h"
#include "engine/consumers/profile.h"

namespace p2o {

// Writes each IntWeight as the consumer wants it. The activations must have been expanded.
void ExpandWeights(Model& model, const Quantization& quantization);

}  // namespace p2o
