#pragma once

#include <stop_token>
#include <vector>

#include "engine/base/limits.h"
#include "engine/paddle/program.h"

namespace p2o::paddle {

// Points each read at the last write of its buffer. What a branch or a loop writes outside itself becomes a
// result of it, and in a loop a carried value. A read of a buffer that nothing wrote is left without a
// definition.
void ToSingleAssignment(Program& program, const Limits& limits, const std::stop_token& stop);

// The buffers that an operation writes, in its blocks too, sorted.
std::vector<VariableId> WrittenStorage(const Operation& operation, const Program& program);

}  // namespace p2o::paddle
