#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tests/oracle/tensor.h"

namespace p2o::oracle {

// A runtime in a process of its own, which starts when first needed and again after a crash.
// runtimes/serve.py is the other end, and describes the messages.
class RuntimeProcess {
 public:
  // What the runtime prints is added to `log`.
  RuntimeProcess(std::vector<std::string> command, std::filesystem::path log);
  RuntimeProcess(const RuntimeProcess&) = delete;
  RuntimeProcess& operator=(const RuntimeProcess&) = delete;
  ~RuntimeProcess();

  // The outputs for each run of the recording in `folder`. Throws Mismatch if the runtime fails, crashes or
  // hangs on the model, and another exception if it does not start.
  std::vector<std::vector<Tensor>> Run(const std::filesystem::path& folder, const std::string& model,
                                       bool optimize, const std::vector<std::string>& outputs);

 private:
  void Start();
  int Stop();  // Returns the status that waitpid gives.
  void Send(std::string_view field) const;
  std::optional<std::string> Receive() const;  // Nothing once the process has ended.

  std::vector<std::string> command_;
  std::filesystem::path log_;
  pid_t process_ = 0;
  int socket_ = -1;
};

}  // namespace p2o::oracle
