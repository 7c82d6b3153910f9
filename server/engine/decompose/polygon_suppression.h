#pragma once

#include "engine/graph/builder.h"

namespace p2o {

// The form of kPolygonNms: a Loop over the lists, and in it one that settles many candidates in each round.
Values PolygonNmsInRounds(const Node& node, Builder& b);

}  // namespace p2o
