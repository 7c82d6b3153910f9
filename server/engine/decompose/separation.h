#pragma once

// Guards that keep a runtime's optimiser from fusing two nodes.

#include "engine/graph/builder.h"

namespace p2o {

// Puts a node before an input that changes nothing, and that no fusion looks through.
void Separate(Node& node, size_t slot, Model& model);
template <size_t Slot>
void SeparateInput(Node& node, Builder& b) {
  Separate(node, Slot, b.model());
}

// A MatMul or Gemm of float64 is kept from all its neighbours. Any other is kept from a Transpose if the
// other operand is a vector, or if it moves the first axis and meets a Cast and an operand of another rank.
void KeepProductApart(Node& product, Builder& b);

// Whether this Pad adds zeros that only a pool reads.
bool PadsZerosForPool(const Node& pad);
void PadWithNegativeZeros(Node& pad, Builder& b);
// For the opsets in which the value is an attribute, and loses its sign.
void KeepPadFromPool(Node& pad, Builder& b);

// Whether this DequantizeLinear takes int8 that the run computes.
bool DequantizesInt8Activation(const Node& node);
// From the nodes that only rearrange or pick its result, past which a runtime would carry the pair.
void KeepPairFromRearranging(Node& dequantize, Builder& b);

}  // namespace p2o
