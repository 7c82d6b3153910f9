#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "engine/archive/unpack.h"
#include "engine/base/byte_sink.h"
#include "engine/base/error.h"

namespace p2o {

// The state of unpacking one archive: its scratch file, its limits and its progress.
class Expansion {
 public:
  Expansion(std::string_view name, int64_t archive_bytes, const UnpackControl& control);

  // The archive's name, in quotes.
  const std::string& name() const { return name_; }
  Error Damaged(std::string_view cause) const;

  // These throw past a limit, and if the job was cancelled.
  void RequireEntries(int64_t count, int64_t name_bytes) const;
  // Comes before a file is expanded. `head` is its first 4,096 bytes or more.
  void Admit(std::string_view file, std::string head, int64_t size);
  void Append(std::span<const std::byte> bytes);
  // Notes that the archive has been read up to here.
  void Reached(int64_t offset);

  int64_t size() const { return size_; }
  // All that was appended after size() was `start`.
  SharedBytes Since(int64_t start) const;

 private:
  void RequireRoom(int64_t taken, int64_t bytes) const;
  Error TooMuchElse(std::string_view example) const;

  std::string name_;
  int64_t archive_bytes_;
  const UnpackControl& control_;
  int fd_ = -1;
  std::optional<FileSink> scratch_;
  int64_t size_ = 0;
  int64_t allowance_;  // For all that is not wanted, the archive's own headers included.
  int64_t wanted_ = 0;
  int64_t reached_ = 0;
  int64_t reported_ = 0;
};

}  // namespace p2o
