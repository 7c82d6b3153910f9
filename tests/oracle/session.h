#pragma once

#include <string>
#include <vector>

#include "tests/oracle/recording.h"

namespace p2o::oracle {

// Gives the model's outputs for each run's inputs, from ONNX Runtime on one thread. Throws if that fails.
std::vector<std::vector<Tensor>> RunInOnnxRuntime(const std::string& model, const std::vector<Run>& runs,
                                                  bool with_its_optimizer);

}  // namespace p2o::oracle
