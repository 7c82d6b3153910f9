#pragma once

#include "engine/graph/model.h"
#include "engine/consumers/profile.h"

namespace p2o {

// Turns each FakeQuantize that has a PairRange into QuantizeLinear and DequantizeLinear.
void ExpandActivations(Model& model, QuantizationForm form);

}  // namespace p2o
