#pragma once

// Sparse tensors in coordinate format. paddle/sparse_tensors.h says how operators pass them.

#include <span>
#include <string>
#include <vector>

#include "engine/ops/op.h"

namespace p2o {

// The first axes are sparse. Each entry has an index on each of them, and a dense block of the other axes.
struct Sparse {
  Value* values;   // [entries, dense axes...]
  Value* indices;  // [sparse axes, entries], as int64.
  std::vector<int64_t> shape;
  DType index_type;

  int64_t sparse_rank() const { return indices->FixedDim(0); }
  std::span<const int64_t> sparse_shape() const { return std::span(shape).first(sparse_rank()); }
};

// Refuses parts that do not fit each other.
Sparse MakeSparse(Builder& b, Value* values, Value* indices, std::vector<int64_t> shape);
Sparse ReadSparse(const Op& op, Builder& b, const std::string& name);
Values AsResults(Builder& b, const Sparse& x);

// Each entry's index on one axis.
Value* IndicesAlong(Builder& b, const Sparse& x, int64_t axis);
// An entry's key is its place in the flattened sparse axes.
Value* Keys(Builder& b, const Sparse& x);
Value* IndicesOfKeys(Builder& b, Value* keys, std::span<const int64_t> lengths);

// `x` with each entry at index 0 of a sparse axis, whose length becomes 1.
Sparse Collapsed(Builder& b, Sparse x, int64_t axis);
// Sorts the entries, and adds those that have one place.
Sparse Coalesced(Builder& b, Sparse x);
// `rows` added up in `count` groups.
Value* GroupSums(Builder& b, Value* rows, Value* groups, Value* count);

}  // namespace p2o
