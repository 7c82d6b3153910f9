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
  Expansion(std::string_view name, int64_t archive_bytes, const UnpackControl& control)
      : name_(Quoted(name)), archive_bytes_(archive_bytes), control_(control) {}

  // The archive's name, in quotes.
  const std::string& name() const { return name_; }
  Error Damaged(std::string_view cause) const;

  // These throw past a limit, and if the job was cancelled.
  void CountEntry();
  void RequireRoom(int64_t bytes) const;
  void Append(std::span<const std::byte> bytes);
  // Notes that the archive has been read up to here.
  void Reached(int64_t offset);

  int64_t size() const { return size_; }
  // All that was appended after size() was `start`.
  SharedBytes Since(int64_t start) const;

 private:
  std::string name_;
  int64_t archive_bytes_;
  const UnpackControl& control_;
  int fd_ = -1;
  std::optional<FileSink> scratch_;
  int64_t size_ = 0;
  int64_t entries_ = 0;
  int64_t reached_ = 0;
  int64_t reported_ = 0;
};

}  // namespace p2o
