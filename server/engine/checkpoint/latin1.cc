#include "engine/checkpoint/latin1.h"

#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

#include "engine/checkpoint/checkpoint.h"
#include "engine/checkpoint/scan.h"

namespace p2o::checkpoint {
namespace {

constexpr int64_t kBlockBytes = 16 << 10;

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
    for (auto block = std::ranges::upper_bound(starts_, offset) - starts_.begin() - 1; !out.empty();
         ++block) {
      const std::string decoded = Decode(block);
      const auto rest = std::as_bytes(std::span(decoded)).subspan(offset - starts_[block]);
      const size_t count = std::min(rest.size(), out.size());
      std::memcpy(out.data(), rest.data(), count);
      offset += static_cast<int64_t>(count);
      out = out.subspan(count);
    }
  }

  std::string Decode(int64_t block) const {
    const int64_t before = block > 0 ? 1 : 0;
    std::string text = text_->ReadString(block * kBlockBytes - before, kBlockBytes + before);
    uint8_t previous = before > 0 ? text.front() : 0;
    size_t length = 0;
    for (const uint8_t byte : std::string_view(text).substr(before)) {
      text[length] = static_cast<char>(Follows(byte) ? (previous << 6) | (byte & 0x3F) : byte);
      length += Leads(byte) ? 0 : 1;
      previous = byte;
    }
    text.resize(starts_[block + 1] - starts_[block]);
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
  const auto count = [&](std::span<const uint8_t> block) {
    int64_t characters = 0;
    for (const uint8_t byte : block) {
      is_sound &= Follows(byte) == is_open;
      is_open = (byte & 0xFE) == 0xC2;
      is_sound &= Leads(byte) == is_open;
      characters += is_open ? 0 : 1;
    }
    starts.push_back(starts.back() + characters);
  };
  Scan(*text, stop, count, kBlockBytes);
  if (!is_sound || is_open) throw Damaged(file, "an array's elements are not bytes");
  return std::make_shared<Latin1Source>(std::move(text), std::move(starts));
}

}  // namespace p2o::checkpoint
