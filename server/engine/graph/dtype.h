#pragma once

#include <cstdint>
#include <string_view>

namespace p2o {

// An element type. The numbers are ONNX's.
enum class DType : uint8_t {
  kUndefined = 0,
  kFloat32 = 1,
  kUint8 = 2,
  kInt8 = 3,
  kInt16 = 5,
  kInt32 = 6,
  kInt64 = 7,
  kBool = 9,
  kFloat16 = 10,
  kFloat64 = 11,
  kComplex64 = 14,
  kComplex128 = 15,
  kBfloat16 = 16,
};

int64_t ByteSize(DType dtype);
// NumPy's spelling, which is Paddle's too.
std::string_view Name(DType dtype);
// kUndefined for any other name.
DType DTypeNamed(std::string_view name);

constexpr bool IsFloat(DType dtype) {
  return dtype == DType::kFloat32 || dtype == DType::kFloat64 || dtype == DType::kFloat16 ||
         dtype == DType::kBfloat16;
}

constexpr bool IsInteger(DType dtype) {
  return dtype == DType::kInt64 || dtype == DType::kInt32 || dtype == DType::kInt16 ||
         dtype == DType::kInt8 || dtype == DType::kUint8;
}

constexpr bool IsComplex(DType dtype) { return dtype == DType::kComplex64 || dtype == DType::kComplex128; }

}  // namespace p2o
