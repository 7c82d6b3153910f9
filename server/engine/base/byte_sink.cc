#include "engine/base/byte_sink.h"

#include <fcntl.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>

#include "engine/base/error.h"

namespace p2o {

void ByteSink::WriteParts(std::span<const std::string_view> parts) {
  for (const std::string_view part : parts) Write(std::as_bytes(std::span(part)));
}

void ByteSink::Copy(const ByteSource& source, int64_t offset, int64_t length) {
  while (length > 0) {
    const int64_t count = std::min(length, kFilePieceBytes);
    if (std::ssize(buffer_) < count) buffer_.resize(count);
    const std::span<std::byte> piece = std::span(buffer_).first(count);
    source.Read(offset, piece);
    Write(piece);
    offset += count;
    length -= count;
  }
}

FileSink::~FileSink() {
  for (const int end : pipe_) {
    if (end >= 0) close(end);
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

void FileSink::WriteParts(std::span<const std::string_view> parts) {
  if (!WriteGathered(fd_, parts)) throw IoError("write the output");
}

void FileSink::Copy(const ByteSource& source, int64_t offset, int64_t length) {
  if (length < kFilePieceBytes) {
    ByteSink::Copy(source, offset, length);
    return;
  }
  const int64_t start = std::max<int64_t>(lseek(fd_, 0, SEEK_CUR), 0);
  Preallocate({.fd = fd_, .offset = start}, length);
  for (int64_t done = 0; done < length;) {
    const int64_t count = std::min(length - done, kFilePieceBytes - (start + done) % kFilePieceBytes);
    const std::optional<FilePosition> from = kernel_copies_ ? source.position() : std::nullopt;
    const int64_t copied =
        from ? CopyInKernel({.fd = from->fd, .offset = from->offset + offset + done}, count) : 0;
    // Some file systems and sandboxes refuse. A real fault shows again, with its cause, in the plain copy.
    if (from && copied < count) kernel_copies_ = false;
    ByteSink::Copy(source, offset + done + copied, count - copied);
    done += count;
  }
}

// Not copy_file_range, which cuts its writes at the source's pages, and so is slow unless they are in step
// with the output's.
int64_t FileSink::CopyInKernel(FilePosition from, int64_t length) {
  if (pipe_[0] < 0) {
    if (pipe2(pipe_.data(), O_CLOEXEC) != 0) return 0;
    fcntl(pipe_[1], F_SETPIPE_SZ, static_cast<int>(2 * kFilePieceBytes));  // A piece may touch a page more.
  }
  int64_t copied = 0;
  while (copied < length) {
    loff_t start = from.offset + copied;
    const ssize_t piped = splice(from.fd, &start, pipe_[1], nullptr, length - copied, 0);
    if (piped <= 0) break;
    const ssize_t written = splice(pipe_[0], nullptr, fd_, nullptr, piped, 0);
    copied += std::max<ssize_t>(written, 0);
    if (written != piped) break;
  }
  return copied;
}

void FileSink::Expect(int64_t bytes) { Preallocate({.fd = fd_, .offset = lseek(fd_, 0, SEEK_CUR)}, bytes); }

bool WriteGathered(int fd, std::span<const std::string_view> parts) {
  std::vector<iovec> ranges;
  ranges.reserve(parts.size());
  for (const std::string_view part : parts) ranges.push_back({const_cast<char*>(part.data()), part.size()});
  for (std::span rest(ranges); !rest.empty();) {
    const ssize_t count = writev(fd, rest.data(), static_cast<int>(std::min<size_t>(rest.size(), IOV_MAX)));
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return false;
    size_t written = count;
    for (; !rest.empty() && rest[0].iov_len <= written; rest = rest.subspan(1)) written -= rest[0].iov_len;
    if (written > 0) rest[0] = {static_cast<char*>(rest[0].iov_base) + written, rest[0].iov_len - written};
  }
  return true;
}

void Preallocate(FilePosition start, int64_t bytes) {
  if (bytes >= kFilePieceBytes) fallocate(start.fd, FALLOC_FL_KEEP_SIZE, start.offset, bytes);
}

void StringSink::Write(std::span<const std::byte> bytes) {
  bytes_.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
}

}  // namespace p2o
