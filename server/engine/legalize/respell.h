#pragma once

#include "engine/graph/model.h"

namespace p2o {

// Rewrites a node of the dialect, in place, as the opset spells it. Throws an unsupported error where the
// older form would mean something else, or needs a constant that is computed at run time.
void Respell(Node& node, Model& model, int opset);

// Throws as Respell does, and if the opset's schema would refuse the result. Otherwise it leaves the node in
// the dialect.
void RequireSpelling(Node& node, Model& model, int opset);

}  // namespace p2o
