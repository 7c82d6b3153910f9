#pragma once

#include <fstream>
#include <string>
#include <unordered_set>
#include <vector>

#include "tests/oracle/comparison.h"
#include "tests/oracle/job.h"
#include "tests/oracle/recording.h"
#include "tests/oracle/runtime_process.h"

namespace p2o::oracle {

// Runs models in the job's runtime, and compares with Paddle. What has passed before is not run again.
class Judge {
 public:
  explicit Judge(const Job& job);

  // Throws Mismatch unless every run gives Paddle's outputs.
  void Check(const std::string& model, const std::vector<std::string>& outputs, bool optimize,
             const Recording& recording, const Allowance& allowance);

 private:
  RuntimeProcess runtime_;
  std::unordered_set<std::string> passed_;  // Fingerprints.
  std::ofstream passed_file_;
};

}  // namespace p2o::oracle
