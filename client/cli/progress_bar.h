#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "cli/converter.h"

namespace indicators {
class ProgressBar;
}

namespace p2o::cli {

// One line on standard error, which is erased at the end. It shows nothing unless that is a terminal.
class ProgressBar {
 public:
  explicit ProgressBar(bool remote);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  void Show(const v1::Progress& progress);
  void Show(Transfer transfer, int64_t done_bytes, int64_t total_bytes);
  // May be called from any thread.
  void Erase() const;

 private:
  void Draw(const std::string& label, double fraction);

  bool remote_;
  std::unique_ptr<indicators::ProgressBar> bar_;  // Null without a terminal.
  std::string label_;
  int percent_ = 0;
};

}  // namespace p2o::cli
