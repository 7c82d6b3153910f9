#pragma once

#include <cstdint>

namespace p2o::worker {

// The open files of one job. They are all that it needs of the machine.
struct JobFiles {
  int input = -1;
  int scratch = -1;  // For an expanded archive.
  int output = -1;   // The artifacts less their borrowed ranges, and then the report.
};

// Bytes of a job's result that stay in its input spool.
struct BorrowedRange {
  static constexpr int64_t kLeastBytes = 256 << 10;  // Bounds how many a result can have.

  int64_t result_offset;
  int64_t input_offset;
  int64_t size;
};

}  // namespace p2o::worker
