#pragma once

#include <functional>
#include <string_view>

#include "engine/graph/model.h"

namespace p2o {

struct SimplifyOptions {
  bool optimize = true;     // Otherwise only dead nodes go.
  bool verify = false;      // Check the graph after every pass.
  bool has_weights = true;  // False in a rehearsal, whose weights are stand-ins that are not worth reading.
};

// Optimize and Simplify run their passes until those change nothing, or for a bounded number of rounds.

// Every pass, for a graph as it was lowered.
void Optimize(Model& model, const SimplifyOptions& options);

// Finds the operators of a transformer where they are written out, each only if it `is_wanted`. Simplify
// then removes the reshapes and transposes around them.
void RaiseLargeOperators(Model& model, const std::function<bool(std::string_view op)>& is_wanted,
                         const SimplifyOptions& options);

// The passes that are safe once the graph has been fitted to a target.
void Simplify(Model& model, const SimplifyOptions& options);

}  // namespace p2o
