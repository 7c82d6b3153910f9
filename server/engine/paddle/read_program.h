#pragma once

#include <stop_token>
#include <string_view>

#include "engine/base/file_set.h"
#include "engine/base/limits.h"
#include "engine/paddle/program.h"
#include "engine/paddle/untranslated.h"

namespace p2o::paddle {

// Reads the graph that FindGraphFile gave, in any format, into a pruned program in single assignment. Its
// weights are declared but not yet attached.
Program ReadProgram(const FileSet& files, std::string_view graph_file, const Limits& limits,
                    const Untranslated& untranslated = {}, const std::stop_token& stop = {});

}  // namespace p2o::paddle
