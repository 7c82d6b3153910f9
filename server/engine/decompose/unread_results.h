#pragma once

// For runtimes that give a result which nothing reads the memory of one that is still needed.

#include "engine/graph/model.h"

namespace p2o {

// Drops such results where they are optional. Otherwise it makes a result that is read depend on them.
void ReadEveryResult(Model& model);

}  // namespace p2o
