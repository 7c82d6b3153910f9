#pragma once

// An integer kernel takes an input, a weight and a bias, and nothing may stand between it and its quantizer.

#include <optional>

#include "engine/graph/model.h"

namespace p2o {

// For a convolution or a product with a matrix, the axis of operand 1 that counts the result's channels.
std::optional<int64_t> WeightChannelAxis(const Node& node);

// Folds the batch norms, scales and biases that follow a layer into its IntWeight's steps and its bias.
void FoldIntoIntWeights(Model& model);

// Stores the bias of each layer that can run on integers as int32. The activations must have been expanded.
void QuantizeBiases(Model& model);

}  // namespace p2o
