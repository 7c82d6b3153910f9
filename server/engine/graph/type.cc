#include "engine/graph/type.h"

#include <algorithm>

#include "engine/base/error.h"

namespace p2o {

std::optional<std::vector<int64_t>> AsNumbers(std::span<const Dim> dims) {
  std::vector<int64_t> numbers;
  numbers.reserve(dims.size());
  for (const Dim dim : dims) {
    if (!dim.is_number()) return std::nullopt;
    numbers.push_back(dim.value());
  }
  return numbers;
}

std::string ToString(std::span<const Dim> dims) {
  constexpr size_t kMostShown = 64;  // More than any shape has. A list from a file may have millions.
  std::string text = "[";
  for (const Dim dim : dims.first(std::min(dims.size(), kMostShown))) {
    if (text.size() > 1) text += ", ";
    text += dim.is_number() ? std::to_string(dim.value()) : "?";
  }
  return text + (dims.size() > kMostShown ? ", ...]" : "]");
}

std::string ToString(std::span<const int64_t> dims) { return ToString(Shape(dims.begin(), dims.end())); }

std::string ToString(const Type& type) {
  return Format("{}{}{}", type.is_sequence ? "list of " : "", Name(type.dtype),
                type.shape ? ToString(*type.shape) : "[...]");
}

}  // namespace p2o
