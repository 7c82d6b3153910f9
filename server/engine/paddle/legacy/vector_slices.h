#pragma once

#include "engine/paddle/program.h"
#include "engine/paddle/release.h"

namespace p2o::paddle {

// Under FLAGS_set_to_1d, a slice that drops every axis gives the shape [1] rather than a scalar. Paddle 2.5
// sets that flag by default, and 2.6 on request. If the program was written so, its slices get the attribute
// `scalar_is_vector`. It is not yet in single assignment.
void MarkVectorSlices(Program& program, Release writer);

}  // namespace p2o::paddle
