#pragma once

#include "engine/graph/model.h"

namespace p2o {

// A pass works inside subgraphs too, takes time near linear in the graph, and says whether it changed
// anything. None looks through a node outside the standard domain, or through Q/DQ.
using Pass = bool(Model& model);

// These introduce only what every opset has.
Pass FoldConstants;
Pass FoldShapes;
Pass FoldWeights;
Pass MergeCasts;
Pass MergeDuplicates;
Pass MergeInitializers;
Pass MergeReshapes;
Pass MergeSlices;
Pass MergeTransposes;
Pass RemoveDeadNodes;
Pass RemoveNoOps;

// These are for the dialect only. After legalising they would undo decompositions, or break the patterns in
// them that runtimes fuse.
Pass FoldIntoConsumers;
Pass FoldIntoProducers;
Pass FuseActivations;
Pass FuseGemm;
Pass FuseLayerNormalization;
Pass MergeConvolutions;
Pass SinkTransposes;
Pass SpellOutReshapes;

// These are for a consumer that is known to run the operator, as nothing writes it out again.
Pass FuseAttention;
Pass FuseRmsNormalization;
Pass FuseRotaryEmbedding;

}  // namespace p2o
