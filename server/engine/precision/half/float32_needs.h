#pragma once

#include "engine/precision/half/flow.h"
#include "engine/precision/half/half_tensors.h"

// The rules for what must stay float32. Each sets Step::is_kept. docs/fp16.md lists them for users.

namespace p2o {

// Follows numbers that may leave float16's range forwards, until a step brings them back into it. Gives the
// factor by which weights that are too large for it still scale an output, or 0.
float KeepWideNumbers(Flow& flow, HalfSurveys& surveys);

// Follows coordinates, lengths and the like backwards, to the layer that they come from.
void KeepExactNumbers(Flow& flow);

// Keeps whatever reads a dequantized tensor, so that a runtime still finds its int8 patterns.
void KeepQuantizedSteps(Flow& flow);

// True for the lower bound of a Clip that is far below float16's range, or an upper one far above it.
// Clamping these changes nothing.
bool IsLooseBound(const Use& read);

}  // namespace p2o
