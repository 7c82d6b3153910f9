#pragma once

#include <string>
#include <string_view>

#include "tests/oracle/job.h"
#include "tests/oracle/judge.h"
#include "tests/oracle/recording.h"

namespace p2o::oracle {

struct Verdict {
  // "passed", "failed", "refused" by the job's backend, or "skipped" as not meant for this runtime.
  std::string_view outcome;
  std::string text;
};

class Replayer {
 public:
  explicit Replayer(const Job& job) : job_(job), judge_(job) {}

  // Converts a recording at each opset and compares with Paddle, up to the first failure. A model that fails
  // is kept under the case's name, with the endings .onnx and .txt.
  Verdict Replay(const std::string& name, const Recording& recording);

 private:
  const Job& job_;
  Judge judge_;
};

}  // namespace p2o::oracle
