#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include "service/jobs/spool.h"
#include "service/jobs/spool_budget.h"
#include "service/jobs/upload.h"

namespace p2o::service {

// The open files of one job. They are all that it needs of the machine.
struct JobFiles {
  int input = -1;
  int scratch = -1;  // For an expanded archive.
  int output = -1;   // The artifacts, end to end, less their borrowed ranges.
};

// Bytes of a job's result that stay in its input spool.
struct BorrowedRange {
  static constexpr int64_t kLeastBytes = 256 << 10;  // Bounds how many a result can have.

  int64_t result_offset;
  int64_t input_offset;
  int64_t size;
};

// All that one call has on disk, and its share of the budget. It passes from the call to a worker and back.
// Not thread-safe.
class Workspace {
 public:
  // Throws if there is no room for `files`, which have passed CheckDeclaredFiles. With `has_output` it
  // reserves as much again, so that waiting uploads cannot leave a running job without room for its result.
  Workspace(const std::vector<DeclaredFile>& files, bool has_output, const std::filesystem::path& folder,
            SpoolBudget& budget);

  Upload& upload() { return *upload_; }
  int64_t upload_bytes() const { return upload_bytes_; }

  JobFiles OpenForJob();
  // Follows a running job: counts the scratch file as it now is, and this many more bytes of output.
  // Throws once the budget has no room for them.
  void Count(int64_t more_output_bytes);
  // Ranges come in order, each after its artifact was counted. Throws for any other, as the job is not
  // trusted.
  void Borrow(const BorrowedRange& range);

  // Frees what the result does not need.
  void KeepOnlyResult();
  // The artifacts, end to end, after KeepOnlyResult.
  const ByteSource& result() const { return *result_; }
  int64_t output_bytes() const { return output_bytes_; }

 private:
  std::filesystem::path folder_;
  SpoolBudget::Share share_;  // Before the spools, so that it returns only when their space has.
  int64_t upload_bytes_ = 0;
  int64_t output_bytes_ = 0;
  std::optional<Upload> upload_;
  std::optional<Spool> scratch_;
  std::optional<Spool> output_;
  std::vector<BorrowedRange> borrowed_;
  SharedBytes result_;
};

}  // namespace p2o::service
