#include "engine/paddle/pir/census.h"

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/paddle/tally.h"

// reader.cc explains the keys.

namespace p2o::paddle {
namespace {

class Census {
 public:
  explicit Census(const Limits& limits) : tally_(limits) {}

  void Take(std::string_view piece) {
    for (size_t i = 0; i < piece.size(); ++i) {
      if (in_text_) {
        i += TakeText(piece.substr(i));
      } else if (piece[i] > ' ') {
        TakeMark(piece[i]);
      }
    }
  }

 private:
  // A key of up to 7 letters, as a number.
  static constexpr uint64_t Key(std::string_view text) {
    uint64_t key = 0;
    for (const char letter : text) key = key << 8 | static_cast<uint8_t>(letter);
    return key;
  }

  // An open object or list.
  struct Level {
    bool is_list = false;
    uint64_t key = 0;  // Of which it is the value, or 0 in a list.
    bool is_type = false;
    std::optional<Total> total;    // What its items add to.
    std::optional<Extent> extent;  // What their number is.
    size_t items = 0;
    bool is_name = false;   // It is the attribute that names a variable.
    size_t data_bytes = 0;  // Of an attribute's text.
  };

  // Returns the index of the closing quote, or the size if the text goes on.
  size_t TakeText(std::string_view rest) {
    size_t length = 0;
    for (; length < rest.size() && (is_escaped_ || rest[length] != '"'); ++length) {
      if (is_escaped_) escape_bytes_ += rest[length] == 'u' ? 5 : 1;
      is_escaped_ = !is_escaped_ && rest[length] == '\\';
      text_ = text_ << 8 | static_cast<uint8_t>(rest[length]);
    }
    in_text_ = length == rest.size();
    text_bytes_ += length;
    if (!in_text_ || text_bytes_ > rest.size()) RequireWithin(Extent::kText, text_bytes_);
    if (!in_text_) CheckName(text_bytes_ - std::min(text_bytes_, escape_bytes_));
    return length;
  }

  // A text of at least this many bytes has ended.
  void CheckName(size_t bytes) {
    Level& level = open_.back();
    if (level.is_list && level.key == Key("A")) RequireWithin(Extent::kVariableName, bytes);
    if (value_of_ == Key("#") || value_of_ == Key("N")) RequireWithin(Extent::kOtherName, bytes);
    if (value_of_ == Key("N")) level.is_name = text_ == Key("name");
    if (value_of_ == Key("D") && level.key == Key("AT")) open_[open_.size() - 2].data_bytes = bytes;
  }

  void TakeMark(char mark) {
    if (mark == ']' || mark == '}') {
      if (open_.back().is_name) RequireWithin(Extent::kVariableName, open_.back().data_bytes);
      if (open_.size() > 1) open_.pop_back();
      starts_item_ = false;
      return;
    }
    if (std::exchange(starts_item_, mark == ',')) CountItem();
    if (mark == '[' || mark == '{') Open(mark == '[');
    if (mark != '"') {
      value_of_ = mark == ':' ? text_ : 0;
      return;
    }
    in_text_ = true;
    text_ = text_bytes_ = escape_bytes_ = 0;
  }

  void CountItem() {
    Level& level = open_.back();
    ++level.items;
    tally_.Add(Total::kJsonValues);
    if (level.total) tally_.Add(*level.total);
    if (level.extent) RequireWithin(*level.extent, level.items);
  }

  void Open(bool is_list) {
    RequireWithin(Extent::kJsonDepth, open_.size());
    const Level& outer = open_.back();
    const uint64_t key = outer.is_list ? 0 : text_;
    Level level{.is_list = is_list, .key = key, .is_type = outer.is_type || key == Key("TT")};
    if (is_list) {
      level.total = TotalOf(key);
      if (key == Key("A")) level.extent = Extent::kArguments;
      if (outer.is_type && outer.is_list && outer.key == Key("D") && outer.items == 2)
        level.extent = Extent::kRank;
      if (key == Key("D") && !level.is_type) level.total = Total::kListItems;
    }
    if (key == Key("TT")) tally_.Add(Total::kVariables);
    open_.push_back(level);
    starts_item_ = true;
  }

  static std::optional<Total> TotalOf(uint64_t key) {
    if (key == Key("ops")) return Total::kOperators;
    if (key == Key("I")) return Total::kOperands;
    if (key == Key("regions")) return Total::kBlocks;
    if (key == Key("A")) return Total::kAttributes;
    return std::nullopt;
  }

  Tally tally_;
  std::vector<Level> open_ = {Level{}};
  bool starts_item_ = false;
  bool in_text_ = false;
  bool is_escaped_ = false;
  uint64_t text_ = 0;  // The last 8 bytes of the latest text.
  size_t text_bytes_ = 0;
  size_t escape_bytes_ = 0;  // The most by which its escapes lengthen it.
  uint64_t value_of_ = 0;    // Its key, if it is a value in an object.
};

}  // namespace

void RequirePirWithinLimits(const ByteSource& file, const Limits& limits) {
  // Real graphs are smaller, and are spared the second pass: the reader alone refuses such a file cheaply.
  constexpr int64_t kSmallBytes = 4 << 20;
  constexpr int64_t kPieceBytes = 64 << 10;
  if (file.size() <= kSmallBytes) return;
  Census census(limits);
  for (int64_t offset = 0; offset < file.size(); offset += kPieceBytes)
    census.Take(file.ReadString(offset, kPieceBytes));
}

}  // namespace p2o::paddle
