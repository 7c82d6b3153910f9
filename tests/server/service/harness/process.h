#pragma once

#include <sys/types.h>

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "tests/server/service/harness/temp_folder.h"

namespace p2o::test {

// Polls, and gives up after a time that only a hang exceeds.
[[nodiscard]] bool Eventually(const std::function<bool()>& condition);

struct Launch {
  std::vector<std::string> command;
  std::vector<std::string> environment;  // NAME=VALUE. Only the sanitizers' options are inherited.
  std::filesystem::path folder = ".";
  std::filesystem::path terminal;  // If set, both outputs go to this device.
};

// A child process, which is killed if it outlives this object.
class Process {
 public:
  explicit Process(Launch launch);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  pid_t pid() const { return pid_; }
  void Signal(int signal) const;
  // The exit code, or 128 plus the signal that ended it.
  int Wait();
  // What it has printed so far.
  std::string out() const { return ReadFile(logs_ / "out"); }
  std::string err() const { return ReadFile(logs_ / "err"); }

 private:
  TempFolder logs_;
  pid_t pid_ = 0;  // 0 once it has been waited for.
};

}  // namespace p2o::test
