#include "engine/paddle/protobuf_census.h"

#include <algorithm>
#include <string_view>
#include <vector>

#include "engine/base/wire_reader.h"
#include "engine/paddle/tally.h"

// It visits the fields that program_desc.cc keeps. The numbers are those of Paddle's framework.proto.

namespace p2o::paddle {
namespace {

// Reads forwards only. Unlike WireReader, it needs no message in memory.
class Census {
 public:
  Census(const ByteSource& file, const Limits& limits) : file_(file), tally_(limits) {}

  void Program() && {
    ForEach({.end = file_.size(), .is_delimited = true}, [&](const Field& field) {
      if (field.number == 1) Block(field);
    });
  }

 private:
  // The position is at its payload, but past a varint.
  struct Field {
    uint64_t number = 0;
    int64_t size = 0;
    int64_t end = 0;
    bool is_delimited = false;
  };

  uint8_t Byte(int64_t end) {
    constexpr int64_t kWindowBytes = 16 << 10;
    if (at_ >= end) throw WireError();
    if (at_ >= window_start_ + std::ssize(window_)) {
      window_start_ = at_;
      window_.resize(std::min(kWindowBytes, file_.size() - at_));
      file_.Read(at_, window_);
    }
    return std::to_integer<uint8_t>(window_[at_++ - window_start_]);
  }

  uint64_t Varint(int64_t end) {
    uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const uint8_t byte = Byte(end);
      value |= static_cast<uint64_t>(byte & 0x7f) << shift;
      if (byte < 0x80) return value;
    }
    throw WireError();
  }

  Field Next(int64_t end) {
    const uint64_t tag = Varint(end);
    const uint64_t type = tag & 7;
    if (tag >> 3 == 0 || (type > 2 && type != 5)) throw WireError();
    if (type == 0) Varint(end);
    const uint64_t size = type == 0 ? 0 : type == 1 ? 8 : type == 5 ? 4 : Varint(end);
    if (std::cmp_greater(size, end - at_)) throw WireError();
    return {tag >> 3, static_cast<int64_t>(size), at_ + static_cast<int64_t>(size), type == 2};
  }

  // `visit` may move past its field, to skip the rest of the message.
  template <typename Visit>
  void ForEach(const Field& message, const Visit& visit) {
    if (!message.is_delimited) throw WireError();
    while (at_ < message.end) {
      const Field field = Next(message.end);
      visit(field);
      at_ = std::max(at_, field.end);
    }
  }

  // A repeated integer may be packed or not.
  template <typename Count>
  void ForEachInteger(const Field& field, const Count& count) {
    if (!field.is_delimited) count();
    for (; field.is_delimited && at_ < field.end; Varint(field.end)) count();
  }

  bool Holds(const Field& field, std::string_view text) {
    return field.size == std::ssize(text) &&
           std::ranges::all_of(text, [&](uint8_t letter) { return Byte(field.end) == letter; });
  }

  void Block(const Field& block) {
    tally_.Add(Total::kBlocks);
    ForEach(block, [&](const Field& field) {
      if (field.number == 3) Variable(field);
      if (field.number == 4) Operator(field);
    });
  }

  void Variable(const Field& variable) {
    tally_.Add(Total::kVariables);
    ForEach(variable, [&](const Field& field) {
      if (field.number == 1) RequireWithin(Extent::kVariableName, field.size);
      if (field.number != 2) return;
      ForEach(field, [&](const Field& type) {
        if (type.number != 3 && type.number != 4) return;
        ForEach(type, [&](const Field& part) {
          if (part.number == 1) TensorDesc(part);
        });
      });
    });
  }

  void TensorDesc(const Field& tensor) {
    size_t rank = 0;
    ForEach(tensor, [&](const Field& field) {
      if (field.number == 2) ForEachInteger(field, [&] { RequireWithin(Extent::kRank, ++rank); });
    });
  }

  void Operator(const Field& op) {
    tally_.Add(Total::kOperators);
    size_t arguments = 0;
    ForEach(op, [&](const Field& field) {
      if (field.number == 3) RequireWithin(Extent::kOtherName, field.size);
      if (field.number == 3 || field.number > 4) return;
      RequireWithin(Extent::kArguments, ++arguments);
      tally_.Add(Total::kAttributes);
      if (field.number == 1) Port(field, Total::kOperands);
      if (field.number == 2) Port(field, Total::kVariables);  // Each write makes one.
      if (field.number == 4) Attribute(field);
    });
  }

  void Use(const Field& name, Total total) {
    RequireWithin(Extent::kVariableName, name.size);
    tally_.Add(total);
  }

  void Port(const Field& port, Total total) {
    ForEach(port, [&](const Field& field) {
      if (field.number == 1) RequireWithin(Extent::kOtherName, field.size);
      if (field.number == 2) Use(field, total);
    });
  }

  void Attribute(const Field& attribute) {
    ForEach(attribute, [&](const Field& field) {
      switch (field.number) {
        case 1:
          RequireWithin(Extent::kOtherName, field.size);
          if (Holds(field, "op_callstack")) at_ = attribute.end;
          break;
        case 5:  // string
        case 8:  // strings
          RequireWithin(Extent::kText, field.size);
          tally_.Add(Total::kListItems);
          break;
        case 6:   // int32s
        case 11:  // bools
        case 14:  // blocks
        case 15:  // int64s
          ForEachInteger(field, [&] { tally_.Add(Total::kListItems); });
          break;
        case 7:   // floats
        case 16:  // doubles
          tally_.Add(Total::kListItems, field.size / (field.number == 7 ? 4 : 8));
          break;
        case 17:  // variable
        case 18:  // variables
          Use(field, Total::kOperands);
          break;
        case 20:  // scalar
        case 21:  // scalars
          // A sound one is shorter than 32 bytes. Another may repeat its imaginary part.
          tally_.Add(Total::kListItems, 1 + field.size / 32);
          break;
        default:
          break;
      }
    });
  }

  const ByteSource& file_;
  Tally tally_;
  int64_t at_ = 0;
  int64_t window_start_ = 0;
  std::vector<std::byte> window_;
};

}  // namespace

void RequireProtobufWithinLimits(const ByteSource& file, const Limits& limits) {
  Census(file, limits).Program();
}

}  // namespace p2o::paddle
