#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "service/jobs/admission.h"
#include "service/jobs/spool.h"
#include "service/jobs/upload.h"
#include "worker/job/job_files.h"

namespace p2o::service {

// All that one call has on disk, which it charges to the call's ticket as it is written. It passes from the
// call to a worker and back. Not thread-safe.
class Workspace {
 public:
  // Throws if there would be no room for `files`, which have passed CheckDeclaredFiles.
  Workspace(const std::vector<DeclaredFile>& files, std::filesystem::path folder, Admission::Ticket& ticket);

  Upload& upload() { return *upload_; }

  worker::JobFiles OpenForJob();
  // Follows a running job: charges its files as they now are, and notes an artifact of this size. Throws once
  // there is no room.
  void Count(int64_t more_output_bytes);
  // Ranges come in order, each after its artifact was counted. Throws for any other, as the job is not
  // trusted.
  void Borrow(const worker::BorrowedRange& range);

  // Frees what the result does not need. The job has written a report of this size after its artifacts.
  void KeepOnlyResult(int64_t report_bytes);
  // These two are for use after that. The artifacts lie end to end.
  const ByteSource& artifacts() const { return *artifacts_; }
  const ByteSource& report() const { return *report_; }

 private:
  struct Charge {
    Admission::Ticket& ticket;

    void Set(int64_t bytes) const { ticket.Hold(Resource::kSpoolBytes, bytes); }
    ~Charge() { ticket.TryHold(Resource::kSpoolBytes, 0); }
  };

  std::filesystem::path folder_;
  Charge charge_;  // Before the spools, so that it ends only when their space has returned.
  int64_t output_bytes_ = 0;
  std::optional<Upload> upload_;
  std::optional<Spool> scratch_;
  std::optional<Spool> output_;
  std::vector<worker::BorrowedRange> borrowed_;
  SharedBytes artifacts_;
  SharedBytes report_;
};

}  // namespace p2o::service
