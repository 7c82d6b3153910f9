#pragma once

#include "engine/graph/builder.h"

namespace p2o {

// What -1 stands for in a reshape from the lengths `from` to -1 and the lengths `to`, as a list of one. Where
// `to` has a 0, ONNX has no answer, and this is Paddle's: the zeros are left out on both sides.
Value* RemainingLength(Builder& b, Value* from, Value* to);

}  // namespace p2o
