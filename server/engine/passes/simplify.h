#pragma once

#include "engine/graph/model.h"

namespace p2o {

struct SimplifyOptions {
  bool optimize = true;  // Otherwise only dead nodes go.
  bool verify = false;   // Check the graph after every pass.
};

// Runs the passes until they change nothing, or for a bounded number of rounds.
void Simplify(Model& model, int opset, const SimplifyOptions& options);

}  // namespace p2o
