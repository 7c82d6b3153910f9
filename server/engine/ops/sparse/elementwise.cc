// Operators that compute a sparse tensor's values.

#include "engine/base/checked_math.h"
#include "engine/ops/lookup.h"
#include "engine/ops/registry.h"
#include "engine/ops/sparse/coordinates.h"
#include "engine/ops/sparse/families.h"

namespace p2o {
namespace {

Values WithValues(const Op& op, Value* values) {
  return {values, op.Input("x_indices"), op.Input("x_shape")};
}

// The dense operator of that name, on the stored values alone.
template <OnnxOp Dense>
Values OnValues(const Op& op, Builder& b) {
  return WithValues(op, FindLowering(Dense.name())->lower(op, b).at(0));
}

Values Power(const Op& op, Builder& b) { return WithValues(op, b.Pow(op.Input("x"), op.Float("factor"))); }

Values DivideByNumber(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  return WithValues(op, b.Div(x, op.Scalar("scalar", x->dtype())));
}

Values LeakyRelu(const Op& op, Builder& b) {
  return WithValues(op, b.Emit("LeakyRelu", {op.Input("x")}, {{"alpha", op.Float("alpha")}}));
}

Values Cast(const Op& op, Builder& b) {
  Sparse x = ReadSparse(op, b, "x");
  x.values = b.Cast(x.values, op.Dtype("value_dtype", x.values->dtype()));
  x.index_type = op.Dtype("index_dtype", x.index_type);
  return AsResults(b, x);
}

Values AddBias(const Op& op, Builder& b) {
  Value* bias = op.Input("y");
  if (bias->rank() != 1) throw Unsupported("a dense operand other than a bias is not supported");
  return WithValues(op, b.Add(op.Input("x"), bias));
}

// The result has an entry wherever an operand has one. A quotient has one everywhere.
template <OnnxOp Onnx>
Values Combine(const Op& op, Builder& b) {
  Sparse x = ReadSparse(op, b, "x");
  const Sparse y = ReadSparse(op, b, "y");
  if (x.shape != y.shape || x.sparse_rank() != y.sparse_rank())
    throw MalformedGraph(
        Format("its operands have the shapes {} and {}", ToString(x.shape), ToString(y.shape)));
  const bool is_quotient = Onnx.name() == "Div";
  if (!is_quotient && op.Input("x_indices") == op.Input("y_indices"))
    return WithValues(op, b.Binary(Onnx.name(), x.values, y.values));
  Value* x_keys = Keys(b, x);
  Value* y_keys = Keys(b, y);
  Value* keys = is_quotient ? b.Iota(CheckedProduct(x.sparse_shape()))
                            : DistinctOf(b, b.Concat({x_keys, y_keys})).values;
  x.values = b.Binary(Onnx.name(), RowsOrZeros(b, x.values, PlacesIn(b, x_keys, keys)),
                      RowsOrZeros(b, y.values, PlacesIn(b, y_keys, keys)));
  x.indices = IndicesOfKeys(b, keys, x.sparse_shape());
  return AsResults(b, x);
}

// Absent entries count as minus infinity.
Values Softmax(const Op& op, Builder& b) {
  const Sparse x = ReadSparse(op, b, "x");
  const int64_t axis = NormalizeAxis(op.Int("axis"), std::ssize(x.shape));
  if (axis >= x.sparse_rank())
    return WithValues(op, b.Emit("Softmax", {x.values}, {{"axis", axis - x.sparse_rank() + 1}}));
  const Distinct lines = DistinctOf(b, Keys(b, Collapsed(b, x, axis)));
  Value* peaks =
      b.Emit("ScatterND", {b.Gather(x.values, lines.firsts), b.Unsqueeze(lines.groups, {1}), x.values},
             {{"reduction", "max"}});
  Value* powers = b.Emit("Exp", {b.Sub(x.values, b.Gather(peaks, lines.groups))});
  Value* totals = GroupSums(b, powers, lines.groups, b.Length(lines.firsts, 0));
  return WithValues(op, b.Div(powers, b.Gather(totals, lines.groups)));
}

Values SumOfAll(Builder& b, const Sparse& x, bool keeps_axes) {
  Value* total = b.Reduce("ReduceSum", x.values, Indices(0, x.values->rank()), keeps_axes);
  if (!keeps_axes) return {total, b.Full({1}, 0, x.index_type), b.Ints({1})};
  return {total, b.Full({x.sparse_rank(), 1}, 0, x.index_type),
          b.Ints(std::vector<int64_t>(x.shape.size(), 1))};
}

// Paddle reads only the first of the axes.
Values Sum(const Op& op, Builder& b) {
  Sparse x = ReadSparse(op, b, "x");
  const std::vector<int64_t> axes = op.Ints("axis");
  const bool keeps_axis = op.Bool("keepdim");
  if (!IsFloat(x.values->dtype()) && x.values->dtype() != DType::kInt64)
    throw Unsupported(Format("a sum of {} is not supported", Name(x.values->dtype())));
  if (op.Dtype("dtype", x.values->dtype()) != x.values->dtype())
    throw Unsupported("a dtype other than its operand's is not supported");
  if (axes.empty()) return SumOfAll(b, x, keeps_axis);
  const int64_t axis = NormalizeAxis(axes[0], std::ssize(x.shape));
  const int64_t sparse_rank = x.sparse_rank();
  if (axis >= sparse_rank) {
    x.values = b.Reduce("ReduceSum", x.values, {axis - sparse_rank + 1}, keeps_axis);
    x.shape[axis] = 1;
  } else {
    x = Coalesced(b, Collapsed(b, x, axis));
  }
  // The last sparse axis stays.
  if (keeps_axis || (axis == 0 && sparse_rank == 1)) return AsResults(b, x);
  std::vector<int64_t> others = Indices(0, sparse_rank);
  if (std::erase(others, axis) > 0) x.indices = b.Gather(x.indices, b.Ints(others));
  x.shape.erase(x.shape.begin() + axis);
  return AsResults(b, x);
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"abs_coo_sp", OnValues<"abs">},
    {"add_coo_coo_sp", Combine<"Add">},
    {"add_coo_dense_sp", AddBias},
    {"asin_coo_sp", OnValues<"asin">},
    {"asinh_coo_sp", OnValues<"asinh">},
    {"atan_coo_sp", OnValues<"atan">},
    {"atanh_coo_sp", OnValues<"atanh">},
    {"batch_norm_sp", OnValues<"batch_norm">},
    {"cast_coo_sp", Cast},
    {"divide_coo_coo_sp", Combine<"Div">},
    {"divide_scalar_coo_sp", DivideByNumber},
    {"expm1_coo_sp", OnValues<"expm1">},
    {"isnan_coo_sp", OnValues<"isnan">},
    {"leaky_relu_coo_sp", LeakyRelu},
    {"log1p_coo_sp", OnValues<"log1p">},
    {"multiply_coo_coo_sp", Combine<"Mul">},
    {"pow_coo_sp", Power},
    {"relu6_coo_sp", OnValues<"relu6">},
    {"relu_coo_sp", OnValues<"relu">},
    {"scale_coo_sp", OnValues<"scale">},
    {"sin_coo_sp", OnValues<"sin">},
    {"sinh_coo_sp", OnValues<"sinh">},
    {"softmax_coo_sp", Softmax},
    {"sqrt_coo_sp", OnValues<"sqrt">},
    {"square_coo_sp", OnValues<"square">},
    {"subtract_coo_coo_sp", Combine<"Sub">},
    {"sum_coo_sp", Sum},
    {"sync_batch_norm_sp", OnValues<"sync_batch_norm">},
    {"tan_coo_sp", OnValues<"tan">},
    {"tanh_coo_sp", OnValues<"tanh">},
});

}  // namespace

Lowerings SparseElementwiseLowerings() { return kLowerings; }

}  // namespace p2o
