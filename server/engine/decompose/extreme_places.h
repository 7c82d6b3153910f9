#pragma once

// ArgMax and ArgMin of the types that no narrower one holds. Both give the first of equal elements.

#include "engine/graph/builder.h"

namespace p2o {

Values PlaceByTopK(const Node& node, Builder& b);
Values PlaceByComparing(const Node& node, Builder& b);

}  // namespace p2o
