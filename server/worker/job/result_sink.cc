#include "worker/job/result_sink.h"

namespace p2o::worker {

void ResultSink::Write(std::span<const std::byte> bytes) {
  output_.Write(bytes);
  size_ += std::ssize(bytes);
}

void ResultSink::Copy(const ByteSource& source, int64_t offset, int64_t length) {
  const std::optional<FilePosition> from = source.position();
  if (from && from->fd == input_ && length >= BorrowedRange::kLeastBytes) {
    on_borrow_({.result_offset = size_, .input_offset = from->offset + offset, .size = length});
  } else {
    output_.Copy(source, offset, length);
  }
  size_ += length;
}

}  // namespace p2o::worker
