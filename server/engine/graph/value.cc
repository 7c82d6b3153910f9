#include "engine/graph/value.h"

#include "engine/base/checked_math.h"

namespace p2o {
namespace {

bool IsSmall(const std::optional<Tensor>& tensor) { return tensor && tensor->size() <= (1 << 16); }

}  // namespace

const Shape& Value::shape() const {
  if (!type.shape) throw Unsupported("the rank of an operand is known only at run time");
  return *type.shape;
}

int64_t Value::Axis(int64_t axis) const { return NormalizeAxis(axis, rank()); }

int64_t Value::FixedDim(int64_t axis) const {
  if (dim(axis).is_number()) return dim(axis).value();
  throw Unsupported(
      Format("axis {} of an operand of type {} must have a fixed length", Axis(axis), ToString(type)));
}

std::optional<std::vector<int64_t>> Value::fixed_shape() const {
  return type.shape && !type.is_sequence ? AsNumbers(*type.shape) : std::nullopt;
}

std::optional<int64_t> Value::fixed_size() const { return fixed_shape().transform(CheckedProduct); }

std::optional<std::vector<int64_t>> Value::AsInts() const {
  if (!IsSmall(constant)) return std::nullopt;
  return constant->Ints();
}

std::optional<std::vector<double>> Value::AsReals() const {
  if (!IsSmall(constant)) return std::nullopt;
  return constant->Reals();
}

std::optional<double> Value::AsReal() const {
  if (!constant || constant->size() != 1) return std::nullopt;
  return constant->Reals().front();
}

int64_t NormalizeAxis(int64_t axis, int64_t rank) {
  if (axis < -rank || axis >= rank) {
    throw MalformedGraph(Format("axis {} does not exist in a tensor of rank {}", axis, rank));
  }
  return axis < 0 ? axis + rank : axis;
}

}  // namespace p2o
