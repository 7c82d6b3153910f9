#include "engine/graph/dtype.h"

#include <algorithm>
#include <array>

namespace p2o {
namespace {

struct Facts {
  DType dtype;
  std::string_view name;
  int64_t bytes;
};

constexpr auto kFacts = std::to_array<Facts>({
    {DType::kUndefined, "undefined", 0},
    {DType::kFloat32, "float32", 4},
    {DType::kInt64, "int64", 8},
    {DType::kInt32, "int32", 4},
    {DType::kBool, "bool", 1},
    {DType::kUint8, "uint8", 1},
    {DType::kInt8, "int8", 1},
    {DType::kInt16, "int16", 2},
    {DType::kFloat16, "float16", 2},
    {DType::kFloat64, "float64", 8},
    {DType::kBfloat16, "bfloat16", 2},
    {DType::kComplex64, "complex64", 8},
    {DType::kComplex128, "complex128", 16},
});

template <typename Key>
const Facts& Find(Key key, Key Facts::* member) {
  const auto* found = std::ranges::find(kFacts, key, member);
  return found == kFacts.end() ? kFacts.front() : *found;
}

}  // namespace

int64_t ByteSize(DType dtype) { return Find(dtype, &Facts::dtype).bytes; }

std::string_view Name(DType dtype) { return Find(dtype, &Facts::dtype).name; }

DType DTypeNamed(std::string_view name) { return Find(name, &Facts::name).dtype; }

}  // namespace p2o
