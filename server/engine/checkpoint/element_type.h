#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

namespace p2o::checkpoint {

// An element type, as each format spells it. A format that lacks it has an empty spelling. Checkpoints hold
// more types than graphs do, which are only copied.
struct ElementType {
  std::string_view name;  // As DTypeNamed takes it.
  int64_t bytes;
  int64_t tensorflow;
  std::string_view safetensors;
  std::string_view numpy;  // In Paddle's pickles, where u2 means bfloat16.
  std::string_view torch_storage;
};

inline constexpr auto kElementTypes = std::to_array<ElementType>({
    {"float32", 4, 1, "F32", "f4", "FloatStorage"},
    {"float64", 8, 2, "F64", "f8", "DoubleStorage"},
    {"float16", 2, 19, "F16", "f2", "HalfStorage"},
    {"bfloat16", 2, 14, "BF16", "u2", "BFloat16Storage"},
    {"int64", 8, 9, "I64", "i8", "LongStorage"},
    {"int32", 4, 3, "I32", "i4", "IntStorage"},
    {"int16", 2, 5, "I16", "i2", "ShortStorage"},
    {"int8", 1, 6, "I8", "i1", "CharStorage"},
    {"uint8", 1, 4, "U8", "u1", "ByteStorage"},
    {"bool", 1, 10, "BOOL", "b1", "BoolStorage"},
    {"complex64", 8, 8, "C64", "c8", "ComplexFloatStorage"},
    {"complex128", 16, 18, "", "c16", "ComplexDoubleStorage"},
    {"uint16", 2, 17, "U16", "", ""},
    {"uint32", 4, 22, "U32", "u4", ""},
    {"uint64", 8, 23, "U64", "u8", ""},
    {"float8_e5m2", 1, 24, "F8_E5M2", "", ""},
    {"float8_e4m3fn", 1, 25, "F8_E4M3", "", ""},
});

// Null if no type is spelt so.
template <typename Spelling>
const ElementType* TypeWith(Spelling ElementType::* format, const std::type_identity_t<Spelling>& spelling) {
  const auto* found = std::ranges::find(kElementTypes, spelling, format);
  return found == kElementTypes.end() || spelling == Spelling() ? nullptr : found;
}

}  // namespace p2o::checkpoint
