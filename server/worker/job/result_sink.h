#pragma once

#include <functional>
#include <utility>

#include "engine/base/byte_sink.h"
#include "worker/job/job_files.h"

namespace p2o::worker {

// Writes a job's artifacts to its output spool, but for the long ranges that lie unchanged in its input
// spool. Those are most of a model, and the reply is sent from where they are.
class ResultSink final : public ByteSink {
 public:
  ResultSink(const JobFiles& files, std::function<void(const BorrowedRange&)> on_borrow)
      : input_(files.input), output_(files.output), on_borrow_(std::move(on_borrow)) {}

  void Write(std::span<const std::byte> bytes) override;
  void Copy(const ByteSource& source, int64_t offset, int64_t length) override;

 private:
  int input_;
  FileSink output_;
  std::function<void(const BorrowedRange&)> on_borrow_;
  int64_t size_ = 0;
};

}  // namespace p2o::worker
