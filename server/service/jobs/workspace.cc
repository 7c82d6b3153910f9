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

void Workspace::Borrow(const BorrowedRange& range) {
  const int64_t previous_end = borrowed_.empty() ? 0 : borrowed_.back().result_offset + borrowed_.back().size;
  if (range.size < BorrowedRange::kLeastBytes || range.result_offset < previous_end ||
      range.size > output_bytes_ - range.result_offset || range.input_offset < 0 ||
      range.size > upload_->spool_bytes() - range.input_offset) {
    throw InternalError("a job's result refers to bytes that it does not have");
  }
  borrowed_.push_back(range);
}

void Workspace::KeepOnlyResult() {
  std::vector<SharedBytes> parts;
  int64_t end = 0;      // In the result.
  int64_t written = 0;  // In the output spool.
  const auto add_written = [&](int64_t size) {
    parts.push_back(output_->Range(written, size));
    written += size;
  };
  for (const BorrowedRange& range : borrowed_) {
    add_written(range.result_offset - end);
    parts.push_back(FileBytes({.fd = upload_->fd(), .offset = range.input_offset}, range.size));
    end = range.result_offset + range.size;
  }
  add_written(output_bytes_ - end);
  result_ = JoinedBytes(std::move(parts));

  if (borrowed_.empty()) upload_.reset();
  scratch_.reset();
  share_.ShrinkTo(written + (upload_ ? upload_bytes_ : 0));
}

}  // namespace p2o::service
