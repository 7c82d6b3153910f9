#pragma once

#include "engine/graph/model.h"

namespace p2o {

// Runtimes approximate Sigmoid to within about 1e-7, so that it is 0 below -18 and does not rise steadily
// near 1. Paddle's softmax, for its part, never falls below exp(-64), and its softplus is 0 once 1 + exp(x)
// rounds to 1. None of this shows until a logarithm, a division or a ranking reads the result. This spells
// out Paddle's formula for just those nodes.
void SpellOutTails(Model& model);

}  // namespace p2o
