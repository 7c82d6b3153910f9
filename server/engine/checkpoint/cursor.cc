#include "engine/checkpoint/cursor.h"

#include <utility>

#include "engine/checkpoint/checkpoint.h"

namespace p2o::checkpoint {

Cursor::Cursor(std::string_view file, SharedBytes bytes) : file_(file), bytes_(std::move(bytes)) {}

uint8_t Cursor::Byte() {
  constexpr int64_t kBufferBytes = 4096;
  Require(1);
  if (offset_ >= buffer_start_ + std::ssize(buffer_)) {
    buffer_ = bytes_->ReadString(offset_, kBufferBytes);
    buffer_start_ = offset_;
  }
  return buffer_[offset_++ - buffer_start_];
}

uint64_t Cursor::Unsigned(int width) {
  uint64_t value = 0;
  for (int i = 0; i < width; ++i) value |= uint64_t{Byte()} << (8 * i);
  return value;
}

uint64_t Cursor::Varint() {
  uint64_t value = 0;
  for (int shift = 0; shift < 64; shift += 7) {
    const uint64_t byte = Byte();
    value |= (byte & 0x7f) << shift;
    if (byte < 0x80) return value;
  }
  throw Damaged(file_, "a number has too many digits");
}

std::string Cursor::String(uint64_t length) {
  const SharedBytes range = Range(length);
  return range->ReadString(0, range->size());
}

SharedBytes Cursor::Range(uint64_t length) {
  Require(length);
  const auto size = static_cast<int64_t>(length);
  return SubBytes(bytes_, std::exchange(offset_, offset_ + size), size);
}

void Cursor::Require(uint64_t length) const {
  if (length > remaining()) throw Damaged(file_, "it ends before its contents do");
}

std::string LittleEndian(uint64_t value, int width) {
  std::string bytes;
  for (int i = 0; i < width; ++i) bytes += static_cast<char>(value >> (8 * i));
  return bytes;
}

std::string Varint(uint64_t value) {
  std::string bytes;
  for (; value >= 0x80; value >>= 7) bytes += static_cast<char>(value | 0x80);
  return bytes + static_cast<char>(value);
}

}  // namespace p2o::checkpoint
