#pragma once

// Questions about the graph around a quantized activation.

#include <optional>
#include <unordered_set>
#include <vector>

#include "engine/graph/graph.h"

namespace p2o {

using ValueSet = std::unordered_set<const Value*>;

// The range of a FakeQuantize that one QuantizeLinear and DequantizeLinear can say. Unset for any other node,
// and for null.
std::optional<float> PairRange(const Node* node);

// The node that reads a value, if just one does. That may be a graph's end.
Node* SoleUser(const Value* value);

// The upper bound of a Relu, or of a Clip from 0, which a quantizer can take the place of.
std::optional<float> RectifierBound(const Node* node);

// True if each element of the node's result is one of its first operand's.
bool OnlySelects(const Node& node);

// The values that cannot be negative.
ValueSet NonNegativeValues(Graph& graph);

// Users before what they read, bodies included.
std::vector<Node*> NodesBackwards(Graph& graph);

}  // namespace p2o
