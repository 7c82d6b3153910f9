#pragma once

#include "engine/graph/builder.h"

namespace p2o {

// Paddle's squeeze keeps an axis whose length is not 1, so on a free axis its rank depends on the run.
// Operators after it were built for one rank, and there ONNX's Squeeze is right: it fails for any other
// length. A result that is returned may have either rank. For such an output this gives a value that does,
// and any other it gives back.
Value* WithRunTimeRank(Builder& b, Value* output);

}  // namespace p2o
