#pragma once

#include "engine/graph/model.h"

namespace p2o {

struct SimplifyOptions {
  bool optimize = true;     // Otherwise only dead nodes go.
  bool verify = false;      // Check the graph after every pass.
  bool has_weights = true;  // False in a rehearsal, whose weights are stand-ins that are not worth reading.
};

// Both run their passes until those change nothing, or for a bounded number of rounds.

// Every pass, for a graph as it was lowered.
void Optimize(Model& model, const SimplifyOptions& options);

// The passes that are safe once the graph has been fitted to a target.
void Simplify(Model& model, const SimplifyOptions& options);

}  // namespace p2o
