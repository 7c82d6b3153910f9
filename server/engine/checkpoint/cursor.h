#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "engine/base/byte_source.h"

namespace p2o::checkpoint {

// Reads little-endian values in order, with every length checked. Passing the end throws that the file is
// damaged.
class Cursor {
 public:
  // `file` is for messages, and must outlive the cursor.
  Cursor(std::string_view file, SharedBytes bytes);

  uint64_t remaining() const { return bytes_->size() - offset_; }

  uint8_t Byte();
  uint64_t Unsigned(int width);
  uint64_t Varint();
  std::string String(uint64_t length);
  // Passes over bytes without reading them.
  SharedBytes Range(uint64_t length);

 private:
  void Require(uint64_t length) const;

  std::string_view file_;
  SharedBytes bytes_;
  int64_t offset_ = 0;
  std::string buffer_;
  int64_t buffer_start_ = 0;
};

// What Cursor's Unsigned and Varint read.
std::string LittleEndian(uint64_t value, int width);
std::string Varint(uint64_t value);

}  // namespace p2o::checkpoint
