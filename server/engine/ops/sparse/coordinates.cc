#include "engine/ops/sparse/coordinates.h"

#include <algorithm>
#include <utility>

#include "engine/base/checked_math.h"
#include "engine/ops/lookup.h"
#include "engine/ops/reshaping.h"

namespace p2o {

Sparse MakeSparse(Builder& b, Value* values, Value* indices, std::vector<int64_t> shape) {
  if (std::ranges::any_of(shape, [](int64_t length) { return length < 1; }))
    throw Unsupported(Format("a sparse tensor of the shape {} is not supported", ToString(shape)));
  CheckedProduct(shape);  // So that keys fit.
  const int64_t rank = std::ssize(shape);
  const int64_t sparse_rank = rank + 1 - values->rank();
  if (indices->rank() != 2 || rank > kMaxRank || sparse_rank < 1 || sparse_rank > rank ||
      (indices->dim(0).is_number() && indices->dim(0) != sparse_rank)) {
    throw MalformedGraph(Format("the indices {} and values {} do not fit the shape {}",
                                ToString(indices->type), ToString(values->type), ToString(shape)));
  }
  const DType index_type = indices->dtype();
  if (!indices->dim(0).is_number()) indices = b.Gather(indices, b.Ints(Indices(0, sparse_rank)));
  return {values, b.Cast(indices, DType::kInt64), std::move(shape), index_type};
}

Sparse ReadSparse(const Op& op, Builder& b, const std::string& name) {
  Value* values = op.Input(name);
  Value* indices = op.Input(name + "_indices");
  // A sum of everything has one entry, and no axis for it.
  if (values->rank() == 0)
    return MakeSparse(b, b.AsVector(values), WithRank(b, indices, 2), op.Ints(name + "_shape"));
  return MakeSparse(b, values, indices, op.Ints(name + "_shape"));
}

Values AsResults(Builder& b, const Sparse& x) {
  return {x.values, b.Cast(x.indices, x.index_type), b.Ints(x.shape)};
}

Value* IndicesAlong(Builder& b, const Sparse& x, int64_t axis) { return b.Gather(x.indices, b.Int(axis)); }

Value* Keys(Builder& b, const Sparse& x) {
  Value* keys = IndicesAlong(b, x, 0);
  for (int64_t axis = 1; axis < x.sparse_rank(); ++axis)
    keys = b.Add(b.Mul(keys, x.shape[axis]), IndicesAlong(b, x, axis));
  return keys;
}

Value* IndicesOfKeys(Builder& b, Value* keys, std::span<const int64_t> lengths) {
  Values indices(lengths.size(), nullptr);
  for (size_t axis = lengths.size() - 1; axis > 0; --axis) {
    indices[axis] = b.Binary("Mod", keys, lengths[axis]);
    keys = b.Div(keys, lengths[axis]);
  }
  indices[0] = keys;
  return Stacked(b, indices, 0);
}

Sparse Collapsed(Builder& b, Sparse x, int64_t axis) {
  std::vector<int64_t> is_kept(x.sparse_rank(), 1);
  is_kept[axis] = 0;
  x.indices = b.Mul(x.indices, b.Unsqueeze(b.Ints(is_kept), {1}));
  x.shape[axis] = 1;
  return x;
}

Sparse Coalesced(Builder& b, Sparse x) {
  const Distinct places = DistinctOf(b, Keys(b, x));
  x.indices = b.Gather(x.indices, places.firsts, 1);
  x.values = GroupSums(b, x.values, places.groups, b.Length(places.firsts, 0));
  return x;
}

Value* GroupSums(Builder& b, Value* rows, Value* groups, Value* count) {
  Value* zeros = b.Full(b.Concat({count, b.ShapeOf(rows, 1, kToEnd)}), 0, rows->dtype());
  return b.Emit("ScatterND", {zeros, b.Unsqueeze(groups, {1}), rows}, {{"reduction", "add"}});
}

}  // namespace p2o
