#pragma once

#include "engine/graph/model.h"

namespace p2o {

// A pass works inside subgraphs too, takes time near linear in the graph, and says whether it changed
// anything. It introduces only operators that `opset` has.
using Pass = bool(Model& model, int opset);

// One file each.
Pass FoldConstants;
Pass FoldWeights;
Pass MergeDuplicates;
Pass RemoveDeadNodes;

}  // namespace p2o
