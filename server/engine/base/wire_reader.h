#pragma once

#include <cstdint>
#include <exception>
#include <string_view>
#include <vector>

namespace p2o {

// Thrown for bytes that are not a protobuf message. The caller knows which file to blame.
struct WireError : std::exception {};

// Walks the fields of one protobuf message, with every length checked. Unlike generated code it copies
// nothing, which matters because call stacks that nobody reads are most of a Paddle graph.
class WireReader {
 public:
  explicit WireReader(std::string_view message) : rest_(message) {}

  // Moves to the next field. Returns false at the end of the message.
  bool Next();
  uint64_t field() const { return field_; }

  int64_t Int() const;
  uint32_t Fixed32() const;
  double Real() const;  // A float or a double.
  std::string_view Bytes() const;
  WireReader Message() const { return WireReader(Bytes()); }
  // A repeated number may be packed or not.
  void AppendInts(std::vector<int64_t>& out) const;
  void AppendFloats(std::vector<double>& out) const;
  void AppendDoubles(std::vector<double>& out) const;

 private:
  enum class WireType : uint8_t { kVarint = 0, kFixed64 = 1, kBytes = 2, kFixed32 = 5 };

  uint64_t TakeVarint();
  std::string_view Take(uint64_t count);

  std::string_view rest_;
  uint64_t field_ = 0;
  WireType type_ = WireType::kVarint;
  uint64_t varint_ = 0;
  std::string_view payload_;
};

}  // namespace p2o
