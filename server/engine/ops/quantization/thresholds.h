#pragma once

#include "engine/ops/scope.h"

namespace p2o {

// Gives the results of a lowered operation the ranges that a quantization tool left in its attributes.
void NoteThresholds(const paddle::Operation& operation, const Scope& scope);

}  // namespace p2o
