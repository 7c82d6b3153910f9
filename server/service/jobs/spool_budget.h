#pragma once

#include <cstdint>
#include <mutex>

namespace p2o::service {

// The disk space that all calls' spools share. Thread-safe.
class SpoolBudget {
 public:
  // One call's part of it, which must not outlive the budget. Not thread-safe.
  class Share {
   public:
    explicit Share(SpoolBudget& budget) : budget_(budget) {}
    Share(const Share&) = delete;
    Share& operator=(const Share&) = delete;
    ~Share() { ShrinkTo(0); }

    // Throws JOB_TOO_LARGE if that much could never be had, and SPOOL_FULL if other calls hold it.
    void GrowTo(int64_t bytes);
    void ShrinkTo(int64_t bytes);

   private:
    SpoolBudget& budget_;
    int64_t bytes_ = 0;
  };

  explicit SpoolBudget(int64_t capacity) : capacity_(capacity) {}

  int64_t capacity() const { return capacity_; }
  int64_t used() const;

 private:
  const int64_t capacity_;
  mutable std::mutex mutex_;
  int64_t used_ = 0;
};

}  // namespace p2o::service
