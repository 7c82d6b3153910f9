#pragma once

#include <span>

#include "cli/arguments.h"

namespace p2o::cli {

// Runs a command line for which IsPaddle2OnnxCommand holds.
ExitCode RunPaddle2Onnx(std::span<char*> words);

}  // namespace p2o::cli
