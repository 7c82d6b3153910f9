// Matrix products and convolutions of a sparse tensor. Neither makes it dense.

#include <functional>

#include "engine/base/checked_math.h"
#include "engine/ops/lookup.h"
#include "engine/ops/reshaping.h"
#include "engine/ops/sparse/coordinates.h"
#include "engine/ops/sparse/families.h"

namespace p2o {
namespace {

// Each entry scales a row of `y`, and adds it to a row of the result.
Value* Product(Builder& b, const Sparse& x, Value* y) {
  const int64_t rank = std::ssize(x.shape);
  if (rank < 2 || x.sparse_rank() != rank || y->rank() != rank)
    throw MalformedGraph(Format("{} cannot multiply {}", ToString(x.shape), ToString(y->type)));
  const auto places = [&](int64_t last_axis) {
    std::vector<int64_t> axes = Indices(0, rank - 2);
    axes.push_back(last_axis);
    return b.Transpose(b.Gather(x.indices, b.Ints(axes)), {1, 0});
  };
  Value* terms = b.Mul(b.Emit("GatherND", {y, places(rank - 1)}), b.Unsqueeze(x.values, {1}));
  Value* rows = b.Ints(std::vector(x.shape.begin(), x.shape.end() - 1));
  Value* zeros = b.Full(b.Concat({rows, b.Length(y, -1)}), 0, y->dtype());
  return b.Emit("ScatterND", {zeros, places(rank - 2), terms}, {{"reduction", "add"}});
}

Values MatrixProduct(const Op& op, Builder& b) { return Product(b, ReadSparse(op, b, "x"), op.Input("y")); }

Values VectorProduct(const Op& op, Builder& b) {
  return b.Squeeze(Product(b, ReadSparse(op, b, "x"), b.Unsqueeze(op.Input("vec"), {1})), {1});
}

Values AddProduct(const Op& op, Builder& b) {
  return b.Add(b.Mul(op.Input("input"), op.Float("beta")), b.Mul(MatrixProduct(op, b)[0], op.Float("alpha")));
}

// One axis of a kernel.
struct Taps {
  int64_t count;
  int64_t stride;
  int64_t padding;
  int64_t dilation;
};

// A submanifold convolution keeps its operand's places, whatever the strides and paddings say.
std::vector<Taps> ReadTaps(const Op& op, const Value* kernel, bool is_submanifold) {
  const std::vector<int64_t> strides = op.Ints("strides");
  const std::vector<int64_t> paddings = op.Ints("paddings");
  const std::vector<int64_t> dilations = op.Ints("dilations");
  std::vector<Taps> axes;
  for (int64_t axis = 0; axis < kernel->rank() - 2; ++axis) {
    const Taps taps = {kernel->FixedDim(axis), strides.at(axis), paddings.at(axis), dilations.at(axis)};
    if (taps.count < 1 || taps.stride < 1 || taps.dilation < 1 || taps.padding < 0)
      throw MalformedGraph("its kernel, strides, dilations or paddings are out of range");
    if (is_submanifold && (taps.count % 2 == 0 || taps.dilation != 1))
      throw Unsupported("a submanifold convolution with an even or dilated kernel is not supported");
    axes.push_back(is_submanifold ? Taps{taps.count, 1, taps.count / 2, 1} : taps);
  }
  return axes;
}

// The key, in a tensor of that shape, of the place that each tap pairs with each entry: [entries, taps...].
// It is -1 where there is none. `pair` gets the entries' indices on an axis, and the taps' offsets.
Value* PairedKeys(Builder& b, const Sparse& x, const std::vector<Taps>& axes,
                  const std::vector<int64_t>& shape,
                  const std::function<Value*(Value* indices, Value* offsets, int64_t stride)>& pair) {
  const int64_t rank = std::ssize(axes);
  const auto indices = [&](int64_t axis) {
    return b.Unsqueeze(IndicesAlong(b, x, axis), Indices(1, rank + 1));
  };
  Value* keys = indices(0);
  Value* exists = nullptr;
  for (int64_t axis = 1; axis <= rank; ++axis) {
    const Taps& taps = axes[axis - 1];
    Value* offsets = b.Sub(b.Mul(b.Iota(taps.count), taps.dilation), taps.padding);
    Value* places = pair(indices(axis), b.Unsqueeze(offsets, Indices(1, rank + 1 - axis)), taps.stride);
    Value* is_inside = b.And(b.Greater(places, -1), b.Less(places, shape[axis]));
    exists = exists ? b.And(exists, is_inside) : is_inside;
    keys = b.Add(b.Mul(keys, shape[axis]), places);
  }
  return b.Where(exists, keys, -1);
}

// The places whose window holds an entry of `x`, in order.
Sparse ReachedPlaces(Builder& b, const Sparse& x, const std::vector<Taps>& axes) {
  Sparse y = x;
  for (size_t axis = 1; axis <= axes.size(); ++axis) {
    const Taps& taps = axes[axis - 1];
    const int64_t padded = CheckedAdd(x.shape[axis], CheckedMul(2, taps.padding));
    const int64_t room = padded - CheckedMul(taps.count - 1, taps.dilation) - 1;
    if (room < 0) throw Unsupported("a kernel that is larger than its operand is not supported");
    y.shape[axis] = room / taps.stride + 1;
  }
  CheckedProduct(y.shape);  // So that keys fit.
  Value* keys =
      b.AsVector(PairedKeys(b, x, axes, y.shape, [&](Value* indices, Value* offsets, int64_t stride) {
        Value* starts = b.Sub(indices, offsets);
        return stride == 1 ? starts
                           : b.Where(b.Equal(b.Binary("Mod", starts, stride), 0), b.Div(starts, stride), -1);
      }));
  // With a -1 for certain, the first distinct key is the one to drop.
  keys = b.Slice(DistinctOf(b, b.Concat({b.Ints({-1}), keys})).values, {0}, {1}, {kToEnd});
  y.indices = IndicesOfKeys(b, keys, y.sparse_shape());
  return y;
}

// Each place of the result gathers its window, and one product serves them all. Channels are last.
Values Convolve(const Op& op, Builder& b, const Sparse& x) {
  op.Ignore({"key"});  // It names a cache.
  Value* kernel = op.Input("kernel");
  const int64_t rank = std::ssize(x.shape);
  if (rank < 4 || rank > 5 || kernel->rank() != rank || x.values->rank() != 2)
    throw MalformedGraph(Format("{} cannot convolve {}", ToString(kernel->type), ToString(x.shape)));
  if (op.Int("groups") != 1) throw Unsupported("groups are not supported");
  const bool is_submanifold = op.Bool("subm");
  const std::vector<Taps> axes = ReadTaps(op, kernel, is_submanifold);
  Sparse y = is_submanifold ? x : ReachedPlaces(b, x, axes);
  Value* keys = PairedKeys(b, y, axes, x.shape, [&](Value* indices, Value* offsets, int64_t stride) {
    return b.Add(b.Mul(indices, stride), offsets);
  });
  Value* windows = RowsOrZeros(b, x.values, PlacesIn(b, Keys(b, x), keys));
  y.values = b.Emit("MatMul", {AsMatrix(b, windows, 1), AsMatrix(b, kernel, rank - 1)});
  y.shape.back() = kernel->FixedDim(-1);
  return AsResults(b, y);
}

Values Convolution(const Op& op, Builder& b) { return Convolve(op, b, Coalesced(b, ReadSparse(op, b, "x"))); }

// This kernel keeps the order of the entries.
Values ImplicitConvolution(const Op& op, Builder& b) { return Convolve(op, b, ReadSparse(op, b, "x")); }

constexpr auto kLowerings = std::to_array<Lowering>({
    {"addmm_coo_dense_sp", AddProduct},
    {"conv3d_implicit_gemm_sp", ImplicitConvolution},
    {"conv3d_sp", Convolution},
    {"matmul_coo_dense_sp", MatrixProduct},
    {"mv_coo_sp", VectorProduct},
});

}  // namespace

Lowerings SparseProductLowerings() { return kLowerings; }

}  // namespace p2o
