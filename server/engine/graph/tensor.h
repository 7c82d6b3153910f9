#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "engine/base/byte_source.h"
#include "engine/graph/dtype.h"

namespace p2o {

// A type, a shape and a way to produce the elements, row-major. Copies share the bytes. A weight's bytes
// stay in its file until the writer pulls them.
class Tensor {
 public:
  Tensor(DType dtype, std::vector<int64_t> shape, SharedBytes bytes);
  // These convert as ONNX's Cast does. A real number outside an integer type's range saturates.
  static Tensor FromInts(DType dtype, std::vector<int64_t> shape, std::span<const int64_t> values);
  static Tensor FromReals(DType dtype, std::vector<int64_t> shape, std::span<const double> values);

  DType dtype() const { return dtype_; }
  const std::vector<int64_t>& shape() const { return shape_; }
  int64_t size() const { return bytes_->size() / ByteSize(dtype_); }
  const SharedBytes& bytes() const { return bytes_; }
  Tensor Reshaped(std::vector<int64_t> shape) const;

  // These load the whole tensor, so they are for small ones.
  std::string Load() const;
  std::vector<int64_t> Ints() const;
  std::vector<double> Reals() const;

  // True for the same bytes object, not merely equal elements.
  bool operator==(const Tensor&) const = default;

 private:
  DType dtype_;
  std::vector<int64_t> shape_;
  SharedBytes bytes_;
};

// The bytes that a tensor takes. Throws if the shape is negative or absurd.
int64_t ByteSize(DType dtype, std::span<const int64_t> shape);

// The nearest int64, towards zero. NaN gives 0.
int64_t SaturatedInt(double value);

}  // namespace p2o
