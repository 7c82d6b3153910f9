#pragma once

#include "cli/arguments.h"

namespace p2o::cli {

// Runs the command, and prints its result or its failure.
ExitCode Run(const Arguments& arguments);

}  // namespace p2o::cli
