#pragma once

#include "engine/graph/model.h"

namespace p2o {

// Paddle's `squeeze` keeps an axis whose length is not 1, so on a free axis its rank depends on the run. An
// output can follow Paddle in that. The operators that read such a value were lowered for its declared rank,
// so the graph is made to fail for any other, rather than compute on the wrong axes. Both cases get a
// warning.
void HandleVaryingRanks(Model& model);

}  // namespace p2o
