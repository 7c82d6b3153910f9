#pragma once

#include <filesystem>
#include <map>
#include <set>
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
  std::filesystem::path folder;
  std::vector<std::filesystem::path> models;  // One folder for each layout of the weights.
  std::string drawn;                          // The parameters, if this is a draw of a property test.
  bool is_drawn = false;
  int min_opset = 0;
  std::string refused;
  std::string options;
  std::string becomes;
  bool random = false;
  const ElementType* precision = nullptr;
  bool paddle_rounds = false;
  std::set<std::string> warns;
  std::map<std::string, std::vector<int64_t>> declared_shapes;  // Of the inputs. -1 is a free axis.
  std::vector<Run> runs;
};

Recording ReadRecording(const std::filesystem::path& folder);
// A runtime's outputs for each run, in the form that a recording has.
std::vector<std::vector<Tensor>> ParseResults(const std::string& json, const std::string& data);
void AddFiles(const std::filesystem::path& folder, FileMap& files);

}  // namespace p2o::oracle
