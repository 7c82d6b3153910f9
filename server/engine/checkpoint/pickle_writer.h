#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "engine/checkpoint/checkpoint.h"
#include "engine/checkpoint/cursor.h"
#include "engine/checkpoint/pickle_opcodes.h"

namespace p2o::checkpoint {

// Writes a pickle with no memo. All but Bytes keep to protocol 2, which PyTorch's safe loader demands.
class PickleWriter {
 public:
  explicit PickleWriter(uint8_t protocol) { Op(Opcode::kProto).text_ += static_cast<char>(protocol); }

  PickleWriter& Op(Opcode opcode) {
    text_ += static_cast<char>(opcode);
    return *this;
  }

  PickleWriter& Global(std::string_view module, std::string_view name) {
    Op(Opcode::kGlobal).text_ += Format("{}\n{}\n", module, name);
    return *this;
  }

  PickleWriter& Text(std::string_view text) {
    Op(Opcode::kBinUnicode).text_.append(LittleEndian(text.size(), 4)).append(text);
    return *this;
  }

  PickleWriter& Integer(int64_t value) {
    if (std::in_range<int32_t>(value)) {
      Op(Opcode::kBinInt).text_ += LittleEndian(value, 4);
    } else {
      Op(Opcode::kLong1).text_ += LittleEndian(8, 1) + LittleEndian(value, 8);
    }
    return *this;
  }

  PickleWriter& Tuple(std::span<const int64_t> values) {
    Op(Opcode::kMark);
    for (const int64_t value : values) Integer(value);
    return Op(Opcode::kTuple);
  }

  // They are not read.
  PickleWriter& Bytes(const SharedBytes& bytes) {
    const bool is_long = !std::in_range<uint32_t>(bytes->size());
    Op(is_long ? Opcode::kBinBytes8 : Opcode::kBinBytes).text_ +=
        LittleEndian(bytes->size(), is_long ? 8 : 4);
    pieces_.push_back(MemoryBytes(std::exchange(text_, {})));
    pieces_.push_back(bytes);
    return *this;
  }

  Pieces Finish() {
    pieces_.push_back(MemoryBytes(std::move(Op(Opcode::kStop).text_)));
    return std::move(pieces_);
  }

 private:
  Pieces pieces_;
  std::string text_;  // What follows the pieces.
};

}  // namespace p2o::checkpoint
