#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string_view>

#include "engine/base/byte_source.h"

namespace p2o::service {

// A temporary file without a name, so that its space returns however the process ends.
class Spool {
 public:
  explicit Spool(const std::filesystem::path& folder);
  Spool(const Spool&) = delete;
  Spool& operator=(const Spool&) = delete;
  ~Spool();

  int fd() const { return fd_; }
  int64_t size() const;
  void WriteAt(int64_t offset, std::span<const std::string_view> parts) const;
  // The result must not outlive the spool.
  SharedBytes Range(int64_t offset, int64_t size) const;

 private:
  int fd_ = -1;
};

}  // namespace p2o::service
