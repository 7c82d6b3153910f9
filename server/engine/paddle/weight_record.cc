#include "engine/paddle/weight_record.h"

#include <algorithm>
#include <string>
#include <string_view>

#include "engine/base/wire_reader.h"
#include "engine/paddle/program_desc.h"

namespace p2o::paddle {
namespace {

// Once a read passes the end of the file, it and all later ones give zeros.
class Cursor {
 public:
  Cursor(const ByteSource& file, int64_t offset) : file_(file), offset_(offset) {}

  int64_t offset() const { return offset_; }
  bool overran() const { return overran_; }

  template <typename T>
  T Take() {
    T value = 0;
    if (Skip(sizeof value)) Last(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
    return value;
  }

  // The bytes just skipped. It reads ahead, so that a whole header mostly takes one call of the system.
  std::string_view Last(int64_t count) {
    constexpr int64_t kReadAhead = 64;
    if (offset_ > window_start_ + std::ssize(window_)) {
      window_start_ = offset_ - count;
      window_ = file_.ReadString(window_start_, count + kReadAhead);
    }
    return std::string_view(window_).substr(offset_ - count - window_start_, count);
  }

  bool Skip(uint64_t count) {
    overran_ = overran_ || count > static_cast<uint64_t>(file_.size() - offset_);
    if (!overran_) offset_ += static_cast<int64_t>(count);
    return !overran_;
  }

 private:
  const ByteSource& file_;
  int64_t offset_;
  bool overran_ = false;
  std::string window_;
  int64_t window_start_ = 0;
};

}  // namespace

std::expected<WeightRecord, RecordFault> ReadWeightRecord(const ByteSource& file, int64_t offset) {
  constexpr uint64_t kMostLevels = 16;
  constexpr uint32_t kLongestDesc = 1024;
  const std::unexpected corrupt(RecordFault::kCorrupt);
  Cursor cursor(file, offset);
  if (cursor.Take<uint32_t>() != 0) return corrupt;
  const auto levels = cursor.Take<uint64_t>();
  if (levels > kMostLevels) return corrupt;
  for (uint64_t level = 0; level < levels; ++level) cursor.Skip(cursor.Take<uint64_t>());
  if (cursor.Take<uint32_t>() != 0) return corrupt;
  const auto length = cursor.Take<uint32_t>();
  if (length > kLongestDesc) return corrupt;
  if (!cursor.Skip(length)) return std::unexpected(RecordFault::kTruncated);
  try {
    TensorDesc desc = ParseTensorDesc(cursor.Last(length));
    if (std::ranges::any_of(desc.dims, [](auto n) { return n < 0; })) return corrupt;
    if (desc.dtype == DType::kUndefined) return std::unexpected(RecordFault::kUnknownType);
    return WeightRecord{desc.dtype, std::move(desc.dims), cursor.offset()};
  } catch (const WireError&) {
    return corrupt;
  }
}

}  // namespace p2o::paddle
