#include "engine/checkpoint/latin1.h"

#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

#include "engine/checkpoint/checkpoint.h"
#include "engine/checkpoint/scan.h"

namespace p2o::checkpoint {
namespace {

// Short, as a transpose reads short ranges all over the text.
constexpr int64_t kBlockBytes = 2 << 10;
constexpr int64_t kMostBlocksAtOnce = 64;

// A character from U+0080 to U+00FF is 0xC2 or 0xC3, and one more byte.
bool Leads(uint8_t byte) { return byte >= 0xC0; }
bool Follows(uint8_t byte) { return (byte & 0xC0) == 0x80; }

// A character belongs to the block that holds its last byte.
class Latin1Source final : public ByteSource {
 public:
  Latin1Source(SharedBytes text, std::vector<int64_t> starts)
      : text_(std::move(text)), starts_(std::move(starts)) {}
  int64_t size() const override { return starts_.back(); }

 private:
  void ReadInRange(int64_t offset, std::span<std::byte> out) const override {
    const auto block_of = [&](int64_t at) {
      return std::ranges::upper_bound(starts_, at) - starts_.begin() - 1;
    };
    while (!out.empty()) {
      const int64_t block = block_of(offset);
      const std::string decoded =
          Decode(block, std::min(block_of(offset + std::ssize(out) - 1) - block + 1, kMostBlocksAtOnce));
      const auto rest = std::as_bytes(std::span(decoded)).subspan(offset - starts_[block]);
      const size_t count = std::min(rest.size(), out.size());
      std::memcpy(out.data(), rest.data(), count);
      offset += static_cast<int64_t>(count);
      out = out.subspan(count);
    }
  }

  std::string Decode(int64_t block, int64_t blocks) const {
    const int64_t before = block > 0 ? 1 : 0;
    std::string text = text_->ReadString(block * kBlockBytes - before, blocks * kBlockBytes + before);
    uint8_t previous = before > 0 ? text.front() : 0;
    size_t length = 0;
    for (const uint8_t byte : std::string_view(text).substr(before)) {
      // No branch, as the bytes of weights are as good as random. 0xC3 adds 0x40 to the byte that follows it.
      text[length] = static_cast<char>(byte + 0x40 * static_cast<int>(previous == 0xC3));
      length += Leads(byte) ? 0 : 1;
      previous = byte;
    }
    text.resize(starts_[block + blocks] - starts_[block]);
    return text;
  }

  SharedBytes text_;
  std::vector<int64_t> starts_;  // Of each block in the result, and then its end.
};

}  // namespace

SharedBytes Latin1Bytes(std::string_view file, SharedBytes text, const std::stop_token& stop) {
  std::vector<int64_t> starts{0};
  bool is_open = false;
  bool is_sound = true;
  const auto count = [&](std::span<const uint8_t> piece) {
    for (size_t first = 0; first < piece.size(); first += kBlockBytes) {
      int64_t characters = 0;
      for (const uint8_t byte : piece.subspan(first, std::min<size_t>(kBlockBytes, piece.size() - first))) {
        is_sound &= Follows(byte) == is_open;
        is_open = (byte & 0xFE) == 0xC2;
        is_sound &= Leads(byte) == is_open;
        characters += is_open ? 0 : 1;
      }
      starts.push_back(starts.back() + characters);
    }
  };
  Scan(*text, stop, count, kMostBlocksAtOnce * kBlockBytes);
  if (!is_sound || is_open) throw Damaged(file, "an array's elements are not bytes");
  return std::make_shared<Latin1Source>(std::move(text), std::move(starts));
}

}  // namespace p2o::checkpoint
