#include "service/jobs/workspace.h"

#include <algorithm>
#include <system_error>
#include <utility>

#include "engine/base/checked_math.h"

namespace p2o::service {

Workspace::Workspace(const std::vector<DeclaredFile>& files, bool has_output,
                     const std::filesystem::path& folder, SpoolBudget& budget)
    : folder_(folder), share_(budget) {
  for (const DeclaredFile& file : files) upload_bytes_ += file.size;
  // The result may be smaller than the guess, so the guess alone is never past the limit.
  const int64_t room = std::max<int64_t>(budget.capacity() - upload_bytes_, 0);
  share_.GrowTo(upload_bytes_ + (has_output ? std::min(upload_bytes_, room) : 0));

  // On failure this is the largest number, and the spool then tells the cause.
  std::error_code ignored;
  if (std::cmp_greater(upload_bytes_, std::filesystem::space(folder, ignored).available)) {
    throw Error(ErrorKind::kIo, "SPOOL_FULL", "the server's disk has no room for the files",
                "Try again shortly, or give the server a --spool-dir with more free space.");
  }
  upload_.emplace(files, folder);
}

JobFiles Workspace::OpenForJob() {
  return {.input = upload_->fd(),
          .scratch = scratch_.emplace(folder_).fd(),
          .output = output_.emplace(folder_).fd()};
}

void Workspace::Count(int64_t more_output_bytes) {
  if (more_output_bytes < 0) throw InternalError("an artifact has a negative size");
  output_bytes_ = CheckedAdd(output_bytes_, more_output_bytes);
  share_.GrowTo(CheckedAdd(CheckedAdd(upload_bytes_, scratch_->size()), output_bytes_));
}

void Workspace::KeepOnlyOutput() {
  upload_.reset();
  scratch_.reset();
  share_.ShrinkTo(output_bytes_);
}

}  // namespace p2o::service
