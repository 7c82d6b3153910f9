#pragma once

// What oneDNN's kernels can do to their result before they write it. Paddle Inference fuses the operators
// that follow into these attributes.

#include <string_view>

#include "engine/ops/op.h"

namespace p2o {

bool UsesOneDnn(const Op& op);

// The activation that the attribute `name` names, if any.
Value* FusedActivation(const Op& op, Builder& b, Value* x, std::string_view name = "fuse_activation");

// Added axes, or else a new shape.
Value* FusedReshape(const Op& op, Builder& b, Value* x);

// The activation, a factor, and then the reshape.
Value* PostOperations(const Op& op, Builder& b, Value* x);

}  // namespace p2o
