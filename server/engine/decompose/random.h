#pragma once

// Random numbers from Dropout's mask, the one other source of chance.

#include "engine/graph/builder.h"

namespace p2o {

Values UniformByTosses(const Node& node, Builder& b);
Values NormalByTosses(const Node& node, Builder& b);

}  // namespace p2o
