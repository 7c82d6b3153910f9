#pragma once

#include <string>
#include <vector>

#include "tests/server/service/faults/disk_faults.h"
#include "tests/server/service/harness/temp_folder.h"

namespace p2o::test {

// Fails or holds up the file reads and writes of the processes that are given its environment.
class FaultyDisk {
 public:
  FaultyDisk();
  FaultyDisk(const FaultyDisk&) = delete;
  FaultyDisk& operator=(const FaultyDisk&) = delete;
  ~FaultyDisk();

  std::vector<std::string> environment() const;

  // The nth from now fails, counting from 1.
  void Fail(int nth) const { faults_->countdown = nth; }
  bool has_failed() const { return faults_->countdown <= 0; }

  // A job that starts now stays on its worker until Release.
  void Hold() const {
    faults_->held = 0;
    faults_->hold = true;
  }
  bool is_holding_a_job() const { return faults_->held > 0; }
  void Release() const { faults_->hold = false; }

 private:
  TempFolder folder_;
  DiskFaults* faults_;
};

}  // namespace p2o::test
