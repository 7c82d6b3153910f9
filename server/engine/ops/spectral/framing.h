#pragma once

#include "engine/graph/builder.h"

namespace p2o {

// Cuts the last axis into overlapping frames: [..., time] becomes [..., length, frames].
Value* Frames(Builder& b, Value* x, int64_t length, int64_t hop);

}  // namespace p2o
