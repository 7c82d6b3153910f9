#pragma once

// For consumers whose TopK takes and orders equal elements as it likes.

#include "engine/graph/builder.h"

namespace p2o {

bool GivesPlaces(const Node& top);
// Puts the earlier of two equal elements first, among up to 2^20 results. It emits TopK again, on keys that
// never tie, so it is a guard.
void BreakTiesByPlace(Node& top, Builder& b);

}  // namespace p2o
