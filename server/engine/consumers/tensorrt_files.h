#pragma once

// TensorRT's calibration cache and trtexec command.

#include "engine/consumers/profile.h"

namespace p2o {

// Renames the tensors whose names the two cannot hold.
void PrepareTensorRtNames(Model& model, Ranged ranged);

SideFiles TensorRtFiles(Model& model, Names& names, Ranged ranged, Release version, bool is_half);

}  // namespace p2o
