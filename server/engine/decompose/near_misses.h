#pragma once

// Nodes that look enough like a common pattern for a runtime's optimiser to rewrite them, although they mean
// something else. The conditions go with SeparateInput of separation.h.

#include "engine/graph/builder.h"

namespace p2o {

// A Cast that reads another one, and then tests for zero, truncates or wraps.
bool NarrowsAnotherCast(const Node& cast);
// A Clip of a Relu, in a type other than the two usual floats.
bool ClipsRareRelu(const Node& clip);
// A Gather whose indices are a Range that would mean something else as the bounds of a slice.
bool GathersSignedRange(const Node& gather);
// A Sqrt in a normalisation that is spelled out, and is not quite a layer's or a root mean square's.
bool IsInOddNormalization(const Node& root);
// A LayerNormalization of a sum over several axes.
bool NormalizesAxesOfSum(const Node& normalization);
// A BatchNormalization behind a MatMul, whose channels need not be the product's columns.
bool NormalizesRearrangedProduct(const Node& normalization);

// Arithmetic with a constant that is empty, that has one element and adds axes, or that only as a float32
// changes nothing.
Values PlainConstantOperand(const Node& arithmetic, Builder& b);
// An Expand to a constant length of 0.
Values EmptyBySlicing(const Node& expand, Builder& b);

}  // namespace p2o
