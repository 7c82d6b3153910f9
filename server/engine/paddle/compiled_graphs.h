#pragma once

// Graphs that a tool has compiled for one runtime. Their operators have that runtime's kernels, layouts and
// scales, so they are refused whole: a list of unsupported operators would not say what to do.

#include <string_view>

#include "engine/base/error.h"
#include "engine/paddle/program.h"

namespace p2o::paddle {

// `target` ends the sentence "the graph was optimized for".
Error CompiledFor(std::string_view target);

// For a block of the protobuf format. PIR shows it in an operator's dialect.
void RequireNotCompiled(const Block& block);

}  // namespace p2o::paddle
