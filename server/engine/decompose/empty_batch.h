#pragma once

#include "engine/graph/builder.h"

namespace p2o {

// True for a recurrent layer whose batch may be empty. Paddle itself fails on one in a layer that has
// lengths or two directions, so those are not counted.
bool MayHaveNoSequences(const Node& node);

// Runs such a layer on one spare sequence if it has none, and drops that again. It needs opset 10.
void AddSpareSequence(Node& node, Builder& b);

// Objects to such a layer, for a lower opset.
Values RequireSequences(const Node& node, Builder& b);

// Runs a pool on one spare image or channel if it has none, and drops that again. It is applied once.
Values PoolOfFilledBatch(const Node& node, Builder& b);

}  // namespace p2o
