#pragma once

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

namespace p2o::oracle {

// What tools/dev/replay.py asks for.
struct Job {
  std::vector<std::pair<std::string, std::filesystem::path>> cases;  // Names and recordings, in order.
  std::vector<int> opsets;
  int max_opset = 0;  // The highest that the runtime reads.
  // Such as "BACKEND_OPENVINO". If there is one, a conversion may raise its opset, and the backend may
  // refuse.
  std::string backend;
  bool unoptimized = false;  // Also convert and run with both optimisers off.
  bool check_warnings = false;
  bool survey = false;
  std::vector<std::string> runtime;  // The command that starts it.
  std::filesystem::path passed;      // Remembers the models that this runtime has got right.
  std::filesystem::path failures;    // A folder for the models that fail, and for the runtime's log.
};

Job ReadJob(const std::filesystem::path& file);

}  // namespace p2o::oracle
