#pragma once

#include "engine/consumers/profile.h"
#include "engine/graph/model.h"

namespace p2o {

// Adds a FakeQuantize after results whose range is known, and has every reader of such a result read that.
// kFused adds them where that makes an integer kernel.
void PlacePairs(Model& model, const Quantization& quantization);

}  // namespace p2o
