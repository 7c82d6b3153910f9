#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace p2o {

// Where bytes lie, unchanged, in an open file.
struct FilePosition {
  int fd;
  int64_t offset;
};

// Bytes of a known length that can be read in any order: a file, part of one, or a function of others.
// A source never changes, and one job uses it from one thread at a time.
class ByteSource {
 public:
  ByteSource() = default;
  ByteSource(const ByteSource&) = delete;
  ByteSource& operator=(const ByteSource&) = delete;
  virtual ~ByteSource() = default;

  virtual int64_t size() const = 0;
  // Fills `out` or throws. The range must lie within the source.
  void Read(int64_t offset, std::span<std::byte> out) const;
  // The bytes from `offset`: `length` of them, or as many as there are.
  std::string ReadString(int64_t offset, int64_t length) const;
  // Set if the bytes can be copied from file to file. Valid until another source is used.
  virtual std::optional<FilePosition> position() const { return std::nullopt; }

 private:
  virtual void ReadInRange(int64_t offset, std::span<std::byte> out) const = 0;
};

using SharedBytes = std::shared_ptr<const ByteSource>;

SharedBytes MemoryBytes(std::string bytes);
// `size` bytes at `position`. The caller keeps the descriptor open for as long as the source lives.
SharedBytes FileBytes(FilePosition position, int64_t size);
SharedBytes SubBytes(SharedBytes whole, int64_t offset, int64_t size);
SharedBytes JoinedBytes(std::vector<SharedBytes> parts);
// `pattern` over and over, `size` bytes in all.
SharedBytes RepeatedBytes(std::string pattern, int64_t size);

}  // namespace p2o
