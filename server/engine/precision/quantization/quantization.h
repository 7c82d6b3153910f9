#pragma once

// What a quantized model becomes for each backend. A float model passes through unchanged.

#include "engine/consumers/profile.h"
#include "engine/graph/model.h"

namespace p2o {

// For kRangesOnly, takes the quantizers out, so that the optimiser can fuse across them. Weights keep their
// rounded values, and each other tensor that was quantized gets its range.
void StripQuantization(Model& model, const Quantization& quantization);

// Replaces every composite node with ONNX's own.
void ExpandQuantization(Model& model, const Quantization& quantization);

// For kRangesOnly, completes the ranges of the final graph, and gives the values that have one.
std::vector<const Value*> RangesToList(Model& model, const Quantization& quantization);

}  // namespace p2o
