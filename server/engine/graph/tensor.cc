#include "engine/graph/tensor.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <type_traits>
#include <utility>

#include "engine/base/checked_math.h"
#include "engine/graph/type.h"

namespace p2o {
namespace {

// A byte of a file may hold any value, which a C++ bool may not.
struct Bool {
  Bool() = default;
  explicit Bool(double value) : byte(value != 0) {}
  explicit operator double() const { return byte != 0; }
  uint8_t byte = 0;
};

struct Bfloat16 {
  Bfloat16() = default;
  explicit Bfloat16(double value) {
    const auto wide = std::bit_cast<uint32_t>(static_cast<float>(value));
    bits = std::isnan(value) ? 0x7fc0 : (wide + 0x7fff + ((wide >> 16) & 1)) >> 16;  // Ties go to even.
  }
  explicit operator double() const { return std::bit_cast<float>(uint32_t{bits} << 16); }
  uint16_t bits = 0;
};

template <typename To, typename From>
To Convert(From value) {
  if constexpr (!std::is_integral_v<To>) {
    return static_cast<To>(static_cast<double>(value));
  } else if constexpr (std::is_integral_v<From>) {
    return static_cast<To>(value);
  } else {
    return static_cast<To>(std::clamp<int64_t>(SaturatedInt(static_cast<double>(value)),
                                               std::numeric_limits<To>::min(),
                                               std::numeric_limits<To>::max()));
  }
}

// Calls `visit` with a value of the C++ type that stores `dtype`.
template <typename Visit>
auto WithStorage(DType dtype, const Visit& visit) {
  switch (dtype) {
    case DType::kFloat32:
      return visit(float{});
    case DType::kFloat64:
      return visit(double{});
    case DType::kFloat16:
      return visit(_Float16{});
    case DType::kBfloat16:
      return visit(Bfloat16{});
    case DType::kInt64:
      return visit(int64_t{});
    case DType::kInt32:
      return visit(int32_t{});
    case DType::kInt16:
      return visit(int16_t{});
    case DType::kInt8:
      return visit(int8_t{});
    case DType::kUint8:
      return visit(uint8_t{});
    case DType::kBool:
      return visit(Bool{});
    default:
      throw Unsupported(Format("constants of type {} are not supported", Name(dtype)));
  }
}

template <typename From>
SharedBytes Encode(DType dtype, std::span<const From> values) {
  return WithStorage(dtype, [&]<typename To>(To) {
    std::string bytes(values.size() * sizeof(To), '\0');
    for (size_t i = 0; i < values.size(); ++i) {
      const To element = Convert<To>(values[i]);
      std::memcpy(&bytes[i * sizeof(To)], &element, sizeof(To));
    }
    return MemoryBytes(std::move(bytes));
  });
}

template <typename To>
std::vector<To> Decode(const Tensor& tensor) {
  return WithStorage(tensor.dtype(), [&]<typename From>(From) {
    std::vector<From> stored(tensor.size());
    tensor.bytes()->Read(0, std::as_writable_bytes(std::span(stored)));
    std::vector<To> values(stored.size());
    std::ranges::transform(stored, values.begin(), Convert<To, From>);
    return values;
  });
}

}  // namespace

Tensor::Tensor(DType dtype, std::vector<int64_t> shape, SharedBytes bytes)
    : dtype_(dtype), shape_(std::move(shape)), bytes_(std::move(bytes)) {
  if (ByteSize(dtype_, shape_) != bytes_->size()) {
    throw MalformedGraph(Format("{} values cannot fill a tensor of shape {}", size(), ToString(shape_)));
  }
}

Tensor Tensor::FromInts(DType dtype, std::vector<int64_t> shape, std::span<const int64_t> values) {
  return {dtype, std::move(shape), Encode(dtype, values)};
}

Tensor Tensor::FromReals(DType dtype, std::vector<int64_t> shape, std::span<const double> values) {
  return {dtype, std::move(shape), Encode(dtype, values)};
}

Tensor Tensor::Reshaped(std::vector<int64_t> shape) const { return {dtype_, std::move(shape), bytes_}; }

std::string Tensor::Load() const { return bytes_->ReadString(0, bytes_->size()); }

std::vector<int64_t> Tensor::Ints() const { return Decode<int64_t>(*this); }

std::vector<double> Tensor::Reals() const { return Decode<double>(*this); }

int64_t ByteSize(DType dtype, std::span<const int64_t> shape) {
  if (ByteSize(dtype) == 0 || std::ranges::any_of(shape, [](int64_t dim) { return dim < 0; })) {
    throw MalformedGraph(Format("a constant cannot be {}{}", Name(dtype), ToString(shape)));
  }
  return CheckedMul(CheckedProduct(shape), ByteSize(dtype));
}

int64_t SaturatedInt(double value) {
  if (std::isnan(value)) return 0;
  if (value >= 0x1p63) return std::numeric_limits<int64_t>::max();
  return value <= -0x1p63 ? std::numeric_limits<int64_t>::min() : static_cast<int64_t>(value);
}

}  // namespace p2o
