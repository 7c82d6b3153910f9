#pragma once

#include "engine/graph/model.h"

namespace p2o {

// What OpenCV needs of a graph that is otherwise finished.
void GuardForOpenCv(Model& model);

}  // namespace p2o
