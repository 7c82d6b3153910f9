#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tests/oracle/recording.h"

namespace p2o::oracle {

// Converts a recording at each opset, with the optimiser on and off, and compares with Paddle. Returns the
// first failure, or nothing. A model that fails is kept as `keep_as` with the endings .onnx and .txt.
std::string Replay(const Recording& recording, std::vector<int> opsets, const std::filesystem::path& keep_as);

}  // namespace p2o::oracle
