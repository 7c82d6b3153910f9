#pragma once

#include "engine/paddle/program.h"

namespace p2o {

// Readies a program for LoweringOptions::padded_nms. A count that the model does not return becomes a last
// output, named as its table with "_count" added. Throws if a table or its index feeds another operator,
// which would not expect the padding. Returns false if the model has no such NMS.
bool ExposeDetectionCounts(paddle::Program& program);

}  // namespace p2o
