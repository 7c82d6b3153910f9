#include "service/jobs/spool_budget.h"

#include "engine/base/error.h"

namespace p2o::service {

void SpoolBudget::Share::GrowTo(int64_t bytes) {
  if (bytes <= bytes_) return;
  if (bytes > budget_.capacity_) {
    throw Error(ErrorKind::kLimitExceeded, "JOB_TOO_LARGE",
                Format("the job needs {} bytes of disk space, and the server has {} for all jobs", bytes,
                       budget_.capacity_),
                "Convert without a server, or raise the server's --max-spool-bytes.");
  }
  const std::scoped_lock lock(budget_.mutex_);
  if (bytes - bytes_ > budget_.capacity_ - budget_.used_) {
    throw Error(ErrorKind::kIo, "SPOOL_FULL", "other calls hold the disk space that the job needs",
                "Try again shortly, or raise the server's --max-spool-bytes.");
  }
  budget_.used_ += bytes - bytes_;
  bytes_ = bytes;
}

void SpoolBudget::Share::ShrinkTo(int64_t bytes) {
  if (bytes >= bytes_) return;
  const std::scoped_lock lock(budget_.mutex_);
  budget_.used_ -= bytes_ - bytes;
  bytes_ = bytes;
}

int64_t SpoolBudget::used() const {
  const std::scoped_lock lock(mutex_);
  return used_;
}

}  // namespace p2o::service
