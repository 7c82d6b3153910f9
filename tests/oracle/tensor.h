#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace p2o::oracle {

struct ElementType {
  std::string_view name;  // As NumPy spells it.
  int onnx;               // A TensorProto.DataType.
  int bytes;
  // Two values agree if |actual - expected| <= absolute + relative * |expected|. Both are 0 for exact types.
  double absolute;
  double relative;
  // Holds every int64 exactly, on x86-64 and on AArch64.
  long double (*read)(const char* element);
};

// Both throw if there is no such type.
const ElementType& TypeNamed(std::string_view name);
const ElementType& TypeFromOnnx(int onnx);

struct Tensor {
  std::string name;
  const ElementType* type = nullptr;
  std::vector<int64_t> shape;
  std::string bytes;

  std::vector<long double> Values() const;
};

// Such as "[2, 3]".
std::string ToString(const std::vector<int64_t>& shape);

// The converted model is not what Paddle's recording calls for.
class Mismatch : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace p2o::oracle
