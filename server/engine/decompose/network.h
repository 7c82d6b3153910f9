#pragma once

// Layers and activations as their formulas.

#include "engine/graph/builder.h"

namespace p2o {

Values HardSigmoidFormula(const Node& node, Builder& b);
Values HardSwishFormula(const Node& node, Builder& b);
Values GeluFormula(const Node& node, Builder& b);
Values LayerNormalizationFormula(const Node& node, Builder& b);
Values OnLastAxis(const Node& node, Builder& b);
Values GridSampleByGathering(const Node& node, Builder& b);

}  // namespace p2o
