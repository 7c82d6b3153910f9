#pragma once

#include <functional>

#include "cli/arguments.h"

namespace p2o::cli {

// Completes arguments that depend on what the graph holds. It may throw Error.
using Amend = std::function<void(const v1::Inspection&, Arguments&)>;

// Runs the command, and prints its result or its failure.
ExitCode Run(Arguments arguments, const Amend& amend = {});

}  // namespace p2o::cli
