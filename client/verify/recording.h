#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "engine/graph/tensor.h"
#include "verify/onnx_file.h"

// Which array of an .npz file stands for which tensor of a model. docs/verify.md defines the keys.

namespace p2o::verify {

// Every `stride`-th element of a tensor of this shape.
struct Expected {
  Tensor values;
  std::vector<int64_t> shape;
  int64_t stride = 1;
};

struct RecordedRun {
  std::map<std::string, Tensor> inputs;      // All of them, in the types that the model declares.
  std::map<std::string, Expected> expected;  // Outputs and intermediates.
};

struct Recording {
  std::map<int, RecordedRun> runs;
  std::vector<std::string> unused_keys;
};

// Throws unless there is a run, and each has all inputs and something to compare.
Recording ReadRecording(const std::filesystem::path& path, const Ports& ports);

}  // namespace p2o::verify
