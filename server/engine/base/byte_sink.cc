#include "engine/base/byte_sink.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "engine/base/error.h"

namespace p2o {

void ByteSink::Copy(const ByteSource& source, int64_t offset, int64_t length) {
  constexpr int64_t kBufferBytes = 1 << 20;
  while (length > 0) {
    const int64_t count = std::min(length, kBufferBytes);
    if (std::ssize(buffer_) < count) buffer_.resize(count);
    const std::span<std::byte> piece = std::span(buffer_).first(count);
    source.Read(offset, piece);
    Write(piece);
    offset += count;
    length -= count;
  }
}

void FileSink::Write(std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(fd_, bytes.data(), bytes.size());
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) throw IoError("write the output");
    bytes = bytes.subspan(count);
  }
}

void FileSink::Copy(const ByteSource& source, int64_t offset, int64_t length) {
  const std::optional<FilePosition> from = source.position();
  while (from && kernel_copies_ && length > 0) {
    loff_t start = from->offset + offset;
    // The oldest glibc that the binaries run on has no wrapper for this call.
    const int64_t count = syscall(SYS_copy_file_range, from->fd, &start, fd_, nullptr, length, 0);
    // Some pairs of file systems refuse. A real fault shows again, with its cause, in the plain copy.
    kernel_copies_ = count > 0;
    offset += std::max<int64_t>(count, 0);
    length -= std::max<int64_t>(count, 0);
  }
  ByteSink::Copy(source, offset, length);
}

void StringSink::Write(std::span<const std::byte> bytes) {
  bytes_.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
}

}  // namespace p2o
