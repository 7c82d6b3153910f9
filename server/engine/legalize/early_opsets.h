#pragma once

#include <climits>
#include <span>
#include <string_view>

#include "engine/graph/builder.h"
#include "engine/consumers/profile.h"

namespace p2o {

// Says a node of the dialect with other nodes of the dialect, for the opsets that lack it or some use of it.
struct Decomposition {
  std::string_view op;
  int native_since;
  Values (*decompose)(const Node&, Builder&);  // Returns nothing if this use of the operator needs no change.
  int missing_since = INT_MAX;                 // From this opset on, runtimes have no kernel for it again.
};

using Decompositions = std::span<const Decomposition>;

// One file each.
Decompositions DetectionDecompositions();
Decompositions IntegerReductionDecompositions();
Decompositions MathDecompositions();
Decompositions NetworkDecompositions();
Decompositions RandomDecompositions();
Decompositions RknnDecompositions();
Decompositions SpectralDecompositions();
Decompositions TensorDecompositions();

// The replacements for a node's results, or nothing if the opset and the target have the node.
Values Decompose(const Node& node, Builder& b, int opset, const Target& target);

}  // namespace p2o
