#pragma once

#include "engine/graph/model.h"
#include "engine/consumers/profile.h"

namespace p2o {

// Adds a FakeQuantize after results whose range is known, and has every reader of such a result read that.
// kFused adds them where that makes an integer kernel of ONNX Runtime's, and kRknn everywhere.
void PlacePairs(Model& model, QuantizationForm form);

}  // namespace p2o
