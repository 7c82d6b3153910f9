#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/byte_source.h"

namespace p2o {

// Files are written fastest in pieces of this size that start at its multiples: the kernel then caches each
// as one large page, and the piece still fits the processor's cache.
inline constexpr int64_t kFilePieceBytes = 256 << 10;

// Takes bytes in order. Not thread-safe.
class ByteSink {
 public:
  ByteSink() = default;
  ByteSink(const ByteSink&) = delete;
  ByteSink& operator=(const ByteSink&) = delete;
  virtual ~ByteSink() = default;

  virtual void Write(std::span<const std::byte> bytes) = 0;
  virtual void WriteParts(std::span<const std::string_view> parts);
  // Appends a range of `source`, holding no more than a fixed buffer of it.
  virtual void Copy(const ByteSource& source, int64_t offset, int64_t length);
  // A hint that at least this many more bytes will come.
  virtual void Expect(int64_t /*bytes*/) {}

 private:
  std::vector<std::byte> buffer_;
};

// Appends to an open file, which the caller owns. Nothing is buffered.
class FileSink final : public ByteSink {
 public:
  explicit FileSink(int fd) : fd_(fd) {}
  ~FileSink() override;

  void Write(std::span<const std::byte> bytes) override;
  void WriteParts(std::span<const std::string_view> parts) override;
  // Leaves the copy to the kernel where the source is a file.
  void Copy(const ByteSource& source, int64_t offset, int64_t length) override;
  void Expect(int64_t bytes) override;

 private:
  // Returns how many bytes it copied.
  int64_t CopyInKernel(FilePosition from, int64_t length);

  int fd_;
  std::array<int, 2> pipe_ = {-1, -1};  // Open from the first copy in the kernel.
  bool kernel_copies_ = true;
};

// Writes all parts at the file's position, in as few calls as can be. If it fails, `errno` says why.
bool WriteGathered(int fd, std::span<const std::string_view> parts);

// Takes a range's disk blocks in one step, which costs less than a write's taking them one by one. It leaves
// the file's size alone, and a failure to the write.
void Preallocate(FilePosition start, int64_t bytes);

class StringSink final : public ByteSink {
 public:
  void Write(std::span<const std::byte> bytes) override;
  const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

}  // namespace p2o
