#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/graph/tensor.h"
#include "engine/graph/type.h"

namespace p2o {

class Node;

// Integer tensors up to this size carry their partly known elements, which is enough for any shape or pad
// list.
inline constexpr int64_t kMaxTrackedElements = 64;

struct Use {
  Node* node;
  size_t slot;
};

// A graph's input, a constant or a node's result. Its Model owns it. Constants belong to no graph, and any
// subgraph may use them.
class Value {
 public:
  explicit Value(Type initial_type) : type(std::move(initial_type)) {}

  Type type;
  std::string name;                          // Paddle's name for it, if it has one.
  std::optional<Tensor> constant;            // Set for an initializer.
  std::optional<std::vector<Dim>> elements;  // What is known of a small int32 or int64 tensor.
  std::optional<float> range;                // Its largest magnitude, as a quantized model records it.

  Node* producer() const { return producer_; }
  std::span<const Use> uses() const { return uses_; }

  DType dtype() const { return type.dtype; }
  // These refuse a value whose rank is unknown. A negative axis counts from the end.
  const Shape& shape() const;
  int64_t rank() const { return std::ssize(shape()); }
  int64_t Axis(int64_t axis) const;
  Dim dim(int64_t axis) const { return shape()[Axis(axis)]; }
  // The length of an axis. Refuses a free one.
  int64_t FixedDim(int64_t axis) const;

  std::optional<std::vector<int64_t>> fixed_shape() const;
  std::optional<int64_t> fixed_size() const;
  // The elements, if this is a small constant.
  std::optional<std::vector<int64_t>> AsInts() const;
  std::optional<std::vector<double>> AsReals() const;
  // The element, if this is a constant with exactly one.
  std::optional<double> AsReal() const;

 private:
  friend class Node;

  Node* producer_ = nullptr;
  std::vector<Use> uses_;
};

// A list of values, in which null is an absent one. A single value converts, so that a lowering can return
// it.
struct Values : std::vector<Value*> {
  using vector::vector;
  Values(Value* value) : vector{value} {}                            // NOLINT(*-explicit-*)
  Values(std::vector<Value*> values) : vector(std::move(values)) {}  // NOLINT(*-explicit-*)
};

// Maps an axis in [-rank, rank) into [0, rank). Throws for any other.
int64_t NormalizeAxis(int64_t axis, int64_t rank);

}  // namespace p2o
