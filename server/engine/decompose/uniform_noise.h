#pragma once

// Random numbers from uniform ones of float32.

#include "engine/graph/builder.h"

namespace p2o {

Values UniformInFloat32(const Node& node, Builder& b);
Values NormalFromUniform(const Node& node, Builder& b);

}  // namespace p2o
