#include "engine/graph/type.h"

#include <algorithm>

#include "engine/base/checked_math.h"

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
  std::string text = "[";
  for (const Dim dim : dims) {
    if (text.size() > 1) text += ", ";
    text += dim.is_number() ? std::to_string(dim.value()) : "?";
  }
  return text + "]";
}

std::string ToString(std::span<const int64_t> dims) { return ToString(Shape(dims.begin(), dims.end())); }

std::string ToString(const Type& type) {
  return Format("{}{}{}", type.is_sequence ? "list of " : "", Name(type.dtype),
                type.shape ? ToString(*type.shape) : "[...]");
}

Shape Symbols::FromDeclared(std::span<const int64_t> dims) {
  Shape shape;
  for (const int64_t dim : dims) shape.push_back(dim < 0 ? Fresh() : Dim(dim));
  return shape;
}

Dim Symbols::Add(Dim a, Dim b) {
  if (a.is_number() && b.is_number()) return CheckedAdd(a.value(), b.value());
  if (a == 0) return b;
  return b == 0 ? a : Derive('+', a, b);
}

Dim Symbols::Mul(Dim a, Dim b) {
  if (a.is_number() && b.is_number()) return CheckedMul(a.value(), b.value());
  if (a == 0 || b == 0) return 0;
  if (a == 1) return b;
  return b == 1 ? a : Derive('*', a, b);
}

Dim Symbols::Derive(char operation, Dim a, Dim b) {
  if (!a.is_length() || !b.is_length()) return {};
  const auto key = [](Dim dim) { return dim.is_symbol() ? -1 - dim.value() : dim.value(); };
  const auto [entry, added] =
      derived_.try_emplace({operation, std::min(key(a), key(b)), std::max(key(a), key(b))});
  if (added) entry->second = Fresh();
  return entry->second;
}

Type Symbols::Join(const Type& a, const Type& b) {
  Type joined = a;
  if (!a.shape || !b.shape || a.shape->size() != b.shape->size()) {
    joined.shape.reset();
    return joined;
  }
  for (size_t i = 0; i < a.shape->size(); ++i) {
    if ((*a.shape)[i] != (*b.shape)[i]) (*joined.shape)[i] = Fresh();
  }
  return joined;
}

}  // namespace p2o
