#pragma once

#include <string_view>
#include <vector>

#include "engine/graph/model.h"

namespace p2o {

// Gives each tensor that a FakeQuantize reads that node's range, which counts for more than an observed one.
// Of several, it gets the widest.
void AdoptQuantizerRanges(Graph& graph);

// Gives a range to each tensor without one for which its neighbours' imply one.
void SpreadRanges(Graph& graph);

// The float tensors that have a range, in order.
std::vector<const Value*> RangedValues(Graph& graph);

// Warns of each convolution that has no range for its input or its result. `consequence` completes "so ...".
void WarnOfMissingRanges(Model& model, std::string_view consequence);

}  // namespace p2o
