#pragma once

#include "engine/graph/builder.h"

namespace p2o {

// Turns pairs of columns, which lie side by side or half a row apart, in the form that
// passes/fuse_rotary_embedding.cc finds. The tables have a number for each column.
Value* Rotated(Builder& b, Value* x, Value* cos, Value* sin, bool is_interleaved);

}  // namespace p2o
