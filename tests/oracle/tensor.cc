#include "tests/oracle/tensor.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "engine/base/error.h"

namespace p2o::oracle {
namespace {

template <typename T>
long double Read(const char* element) {
  T value;
  std::memcpy(&value, element, sizeof value);
  return static_cast<long double>(value);
}

long double ReadBfloat16(const char* element) {
  return std::bit_cast<float>(static_cast<uint32_t>(Read<uint16_t>(element)) << 16);
}

// The floats' tolerances allow for rounding and another order of summation, and for no more.
constexpr auto kTypes = std::to_array<ElementType>({
    {"bool", 9, 1, 0, 0, Read<uint8_t>},
    {"uint8", 2, 1, 0, 0, Read<uint8_t>},
    {"int8", 3, 1, 0, 0, Read<int8_t>},
    {"int16", 5, 2, 0, 0, Read<int16_t>},
    {"int32", 6, 4, 0, 0, Read<int32_t>},
    {"int64", 7, 8, 0, 0, Read<int64_t>},
    {"bfloat16", 16, 2, 8e-3, 1.6e-2, ReadBfloat16},
    {"float16", 10, 2, 1e-3, 2e-3, Read<_Float16>},
    {"float32", 1, 4, 1e-5, 5e-5, Read<float>},
    {"float64", 11, 8, 1e-11, 1e-10, Read<double>},
});

}  // namespace

const ElementType& TypeNamed(std::string_view name) {
  const auto* type = std::ranges::find(kTypes, name, &ElementType::name);
  if (type == kTypes.end()) throw Mismatch(Format("the oracle has no type {}", name));
  return *type;
}

const ElementType& TypeFromOnnx(int onnx) {
  const auto* type = std::ranges::find(kTypes, onnx, &ElementType::onnx);
  if (type == kTypes.end()) throw Mismatch(Format("Paddle has no type like ONNX's type {}", onnx));
  return *type;
}

std::vector<long double> Tensor::Values() const {
  std::vector<long double> values;
  for (size_t offset = 0; offset < bytes.size(); offset += type->bytes) {
    values.push_back(type->read(&bytes[offset]));
  }
  return values;
}

std::string ToString(const std::vector<int64_t>& shape) {
  std::string text;
  for (const int64_t size : shape) text += (text.empty() ? "" : ", ") + std::to_string(size);
  return "[" + text + "]";
}

}  // namespace p2o::oracle
