#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "engine/base/byte_source.h"

namespace p2o {

// Takes bytes in order. Not thread-safe.
class ByteSink {
 public:
  ByteSink() = default;
  ByteSink(const ByteSink&) = delete;
  ByteSink& operator=(const ByteSink&) = delete;
  virtual ~ByteSink() = default;

  virtual void Write(std::span<const std::byte> bytes) = 0;
  // Appends a range of `source`, holding no more than a fixed buffer of it.
  virtual void Copy(const ByteSource& source, int64_t offset, int64_t length);

 private:
  std::vector<std::byte> buffer_;
};

// Appends to an open file, which the caller owns. Nothing is buffered.
class FileSink final : public ByteSink {
 public:
  explicit FileSink(int fd) : fd_(fd) {}

  void Write(std::span<const std::byte> bytes) override;
  // Leaves the copy to the kernel where the source is a file.
  void Copy(const ByteSource& source, int64_t offset, int64_t length) override;

 private:
  int fd_;
  bool kernel_copies_ = true;
};

class StringSink final : public ByteSink {
 public:
  void Write(std::span<const std::byte> bytes) override;
  const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

}  // namespace p2o
