#pragma once

#include "engine/graph/model.h"

namespace p2o {

// Adds the nodes that OpenVINO's optimiser and kernels need, and that our own passes would take for needless.
void GuardForOpenVino(Model& model);

}  // namespace p2o
