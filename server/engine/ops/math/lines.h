#pragma once

// What operators that work along one axis have in common.

#include <functional>

#include "engine/graph/builder.h"

namespace p2o {

// Runs `compute` with the axis counted from the front. A scalar is given to it as a vector, and the results
// become scalars again.
Values AlongAxis(Builder& b, Value* x, int64_t axis, const std::function<Values(Value*, int64_t)>& compute);

// Shapes a vector so that it broadcasts along `axis` of `x`.
Value* LaidAlong(Builder& b, Value* vector, const Value* x, int64_t axis);

// Updates `state` for each step of 1, 2, 4, ... below `limit`, which has one element. There is a loop only if
// the limit is not known.
Values ForDoublingSteps(Builder& b, Value* limit, Values state,
                        const std::function<Values(Value* step, const Values& state)>& update);

// Combines each element with all those before it on the axis, in log2(length) rounds. An element is one from
// each tensor of `x`. `combine` must be associative.
Values Scan(Builder& b, Values x, int64_t axis,
            const std::function<Values(const Values& earlier, const Values& later)>& combine);

}  // namespace p2o
