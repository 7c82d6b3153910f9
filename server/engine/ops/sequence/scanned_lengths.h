#pragma once

#include "engine/graph/builder.h"

namespace p2o {

// After no passes, a Loop's scanned result has a length of 0 on each dynamic axis. This replaces each among a
// loop's results by one that has its lengths even then, as far as they can be read outside the loop.
void RestoreScannedLengths(Builder& b, Values& results);

}  // namespace p2o
