// Operators that make a sparse tensor, take one apart, or move its entries.

#include "engine/base/checked_math.h"
#include "engine/ops/sparse/coordinates.h"
#include "engine/ops/sparse/families.h"

namespace p2o {
namespace {

Values Make(const Op& op, Builder& b) {
  return AsResults(b, MakeSparse(b, op.Input("values"), op.Input("indices"), op.Ints("shape")));
}

template <OnnxOp Port>
Values Part(const Op& op, Builder& /*b*/) {
  op.Ignore({"x", "x_indices", "x_shape"});  // The other parts.
  return op.Input(Port.name());
}

Values ToDense(const Op& op, Builder& b) {
  const Sparse x = ReadSparse(op, b, "x");
  return b.Emit("ScatterND",
                {b.Full(x.shape, 0, x.values->dtype()), b.Transpose(x.indices, {1, 0}), x.values});
}

Values Coalesce(const Op& op, Builder& b) { return AsResults(b, Coalesced(b, ReadSparse(op, b, "x"))); }

// For the kernels that take every axis to be sparse.
Sparse ReadWithoutDenseAxes(const Op& op, Builder& b) {
  Sparse x = ReadSparse(op, b, "x");
  if (x.values->rank() > 1) throw Unsupported("a sparse tensor with dense axes is not supported");
  return x;
}

Values Transpose(const Op& op, Builder& b) {
  Sparse x = ReadWithoutDenseAxes(op, b);
  const std::vector<int64_t> order = op.Ints("perm");
  if (!std::ranges::is_permutation(order, Indices(0, x.sparse_rank())))
    throw MalformedGraph(Format("{} is no order of {} axes", ToString(order), x.sparse_rank()));
  const std::vector<int64_t> before = x.shape;
  std::ranges::transform(order, x.shape.begin(), [&](int64_t axis) { return before[axis]; });
  x.indices = b.Gather(x.indices, b.Ints(order));
  return AsResults(b, x);
}

// A 0 copies a length, and -1 is what remains.
std::vector<int64_t> Resolved(std::vector<int64_t> target, const std::vector<int64_t>& shape) {
  for (size_t axis = 0; axis < target.size(); ++axis) {
    if (target[axis] == 0) target[axis] = shape.at(axis);
  }
  if (const auto rest = std::ranges::find(target, -1); rest != target.end()) {
    *rest = 1;
    *rest = CheckedProduct(shape) / CheckedProduct(target);
  }
  return target;
}

Values Reshape(const Op& op, Builder& b) {
  const Sparse x = ReadSparse(op, b, "x");
  const std::vector<int64_t> shape = Resolved(op.Ints("shape"), x.shape);
  const int64_t sparse_rank = std::ssize(shape) + 1 - x.values->rank();
  const auto lengths = std::span(shape).first(std::max<int64_t>(sparse_rank, 0));
  if (lengths.empty() || CheckedProduct(lengths) != CheckedProduct(x.sparse_shape()))
    throw MalformedGraph(Format("the sparse axes of {} do not fit {}", ToString(x.shape), ToString(shape)));
  Sparse y = MakeSparse(b, x.values, IndicesOfKeys(b, Keys(b, x), lengths), shape);
  y.index_type = x.index_type;
  return AsResults(b, y);
}

Values Slice(const Op& op, Builder& b) {
  Sparse x = ReadWithoutDenseAxes(op, b);
  const std::vector<int64_t> axes = op.Ints("axes");
  const std::vector<int64_t> starts = op.Ints("starts");
  const std::vector<int64_t> ends = op.Ints("ends");
  for (size_t i = 0; i < axes.size(); ++i) {
    const int64_t axis = NormalizeAxis(axes[i], x.sparse_rank());
    const int64_t length = x.shape[axis];
    const auto bound = [&](int64_t given) {
      return std::clamp<int64_t>(given < 0 ? given + length : given, 0, length);
    };
    std::vector<int64_t> origin(x.shape.size());
    origin[axis] = bound(starts.at(i));
    x.shape[axis] = bound(ends.at(i)) - origin[axis];
    if (x.shape[axis] < 1) throw Unsupported("an empty slice is not supported");
    x.indices = b.Sub(x.indices, b.Unsqueeze(b.Ints(origin), {1}));
    Value* places = IndicesAlong(b, x, axis);
    Value* kept =
        b.Squeeze(b.Emit("NonZero", {b.And(b.Greater(places, -1), b.Less(places, x.shape[axis]))}), {0});
    x.indices = b.Gather(x.indices, kept, 1);
    x.values = b.Gather(x.values, kept);
  }
  return AsResults(b, x);
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"coalesce_sp", Coalesce},
    {"coo_to_dense_sp", ToDense},
    {"indices_sp", Part<"x_indices">},
    {"reshape_coo_sp", Reshape},
    {"slice_coo_sp", Slice},
    {"sparse_coo_tensor_sp", Make},
    {"transpose_coo_sp", Transpose},
    {"values_coo_sp", Part<"x">},
});

}  // namespace

Lowerings SparseLayoutLowerings() { return kLowerings; }

}  // namespace p2o
