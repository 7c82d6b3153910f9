#pragma once

#include "engine/consumers/profile.h"
#include "engine/graph/model.h"

namespace p2o {

// Turns each FakeQuantize that has a PairRange into QuantizeLinear and DequantizeLinear.
void ExpandActivations(Model& model, QuantizationForm form);

}  // namespace p2o
