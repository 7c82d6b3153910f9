#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "engine/base/file_set.h"
#include "tests/oracle/tensor.h"

namespace p2o::oracle {

struct Run {
  std::vector<Tensor> inputs;
  std::vector<Tensor> outputs;
};

// What harness/recording.py wrote for one case under one version of Paddle. harness/case.py has the options.
struct Recording {
  std::vector<std::filesystem::path> models;  // One folder for each layout of the weights.
  std::string drawn;                          // The parameters, if this is a draw of a property test.
  int min_opset = 0;
  std::string refused;
  std::string options;
  std::string becomes;
  bool random = false;
  const ElementType* precision = nullptr;
  std::map<std::string, std::vector<int64_t>> declared_shapes;  // Of the inputs. -1 is a free axis.
  std::vector<Run> runs;
};

// Each recording's folder, by the name of its case.
using Index = std::map<std::string, std::filesystem::path>;

Index ReadIndex(const std::filesystem::path& file);
Recording ReadRecording(const std::filesystem::path& folder);
void AddFiles(const std::filesystem::path& folder, FileMap& files);

}  // namespace p2o::oracle
