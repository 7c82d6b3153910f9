#pragma once

#include "engine/graph/model.h"
#include "engine/ops/lowering_options.h"
#include "engine/paddle/program.h"

namespace p2o {

// Builds the program's graph in an empty model. Throws every problem at once. A weight that is not attached
// gets a stand-in, which is enough to inspect the model but not to write it.
void Lower(const paddle::Program& program, const LoweringOptions& options, Model& model);

}  // namespace p2o
