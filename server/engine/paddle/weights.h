#pragma once

#include <string_view>

#include "engine/base/file_set.h"
#include "engine/paddle/program.h"

namespace p2o::paddle {

// Throws if the graph declares a weight whose record p2o cannot read. The file that holds it is not to blame.
void RequireReadableWeights(const Program& program);

// Points each weight at its bytes, without reading them, and checks its type and shape against the graph.
// An empty `weights_file` means one file per weight, beside the graph.
void AttachWeights(Program& program, const FileSet& files, std::string_view graph_file,
                   std::string_view weights_file);

}  // namespace p2o::paddle
