#include "service/jobs/workspace.h"

#include <utility>

#include "engine/base/checked_math.h"

namespace p2o::service {

using worker::BorrowedRange;

Workspace::Workspace(const std::vector<DeclaredFile>& files, std::filesystem::path folder,
                     Admission::Ticket& ticket)
    : folder_(std::move(folder)), charge_{ticket} {
  ticket.Expect(Resource::kSpoolBytes, Upload::DiskBytes(files));
  upload_.emplace(files, folder_, [this](int64_t bytes) { charge_.Set(bytes); });
}

worker::JobFiles Workspace::OpenForJob() {
  return {.input = upload_->fd(),
          .scratch = scratch_.emplace(folder_).fd(),
          .output = output_.emplace(folder_).fd()};
}

void Workspace::Count(int64_t more_output_bytes) {
  if (more_output_bytes < 0) throw InternalError("an artifact has a negative size");
  output_bytes_ = CheckedAdd(output_bytes_, more_output_bytes);
  charge_.Set(CheckedAdd(CheckedAdd(upload_->disk_bytes(), scratch_->size()), output_->size()));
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

void Workspace::KeepOnlyResult(int64_t report_bytes) {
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
  if (report_bytes != output_->size() - written) throw InternalError("a job wrote more or less than it said");
  artifacts_ = JoinedBytes(std::move(parts));
  report_ = output_->Range(written, report_bytes);

  if (borrowed_.empty()) upload_.reset();
  scratch_.reset();
  charge_.ticket.Expect(Resource::kSpoolBytes, 0);
  charge_.Set(written + report_bytes + (upload_ ? upload_->disk_bytes() : 0));
}

}  // namespace p2o::service
