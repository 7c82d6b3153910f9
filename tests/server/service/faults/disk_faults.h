#pragma once

#include <atomic>

namespace p2o::test {

// Shared between a test and the processes that preload disk_faults.cc, as the file "control" beside that
// library. It concerns regular files other than the standard three.
struct DiskFaults {
  std::atomic<int> countdown;  // Each read and write takes one off, and the one that reaches zero fails.
  std::atomic<bool> hold;      // Reads wait while this is set.
  std::atomic<int> held;       // How many have had to.
};

}  // namespace p2o::test
