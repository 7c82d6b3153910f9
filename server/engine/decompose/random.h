#pragma once

// Random numbers from other sources of chance.

#include "engine/graph/builder.h"

namespace p2o {

// From Dropout's mask.
Values UniformByTosses(const Node& node, Builder& b);
Values NormalByTosses(const Node& node, Builder& b);

// From uniform numbers of float32, with at least one axis.
Values UniformInFloat32(const Node& node, Builder& b);
Values NormalFromUniform(const Node& node, Builder& b);

}  // namespace p2o
