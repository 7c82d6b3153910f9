#pragma once

// Guards for kernels that are right on ordinary numbers, but not on NaN, infinity, -0 or nothing at all.

#include "engine/graph/builder.h"

namespace p2o {

// Paddle's `maximum` or `minimum` of floats, unless it only bounds them by one number.
bool MustKeepNan(const Node& extreme);
void KeepNan(Node& extreme, Builder& b);

// Not the root of a variance, which is neither, and which runtimes look for in order to fuse it. Nor Paddle's
// `sqrt`, whose own result for the two depends on the element's position.
bool MayTakeZeroOrInfinity(const Node& root);
void PassZeroAndInfinity(Node& root, Builder& b);
void RootInFloat64(Node& root, Builder& b);

// A ReduceMax or ReduceMin within an operator that takes an empty axis, as Paddle's `max` and `min` do not.
bool MayBeExtremeOfNothing(const Node& extreme);
void AppendNeutral(Node& extreme, Builder& b);

// Whether no layer stands between the model's input and this LayerNormalization. Raw data, such as times or
// prices, may lie far from zero, which a layer's results do not.
bool NormalizesRawData(const Node& norm);
void CentreFirst(Node& norm, Builder& b);

}  // namespace p2o
