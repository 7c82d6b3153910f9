#include "engine/ops/tensor/families.h"

namespace p2o {
namespace {

Values Full(const Op& op, Builder& b) {
  const DType dtype = op.Dtype("dtype");
  return b.Full(op.Vector("shape"), op.Scalar("value", dtype), dtype);
}

Values FullLike(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  const DType dtype = op.Dtype("dtype", x->dtype());
  return b.Full(b.ShapeOf(x), op.Scalar("value", dtype), dtype);
}

Values FullBatchSizeLike(const Op& op, Builder& b) {
  Value* shape = op.Vector("shape");
  const int64_t axis = NormalizeAxis(op.Int("output_dim_idx"), shape->FixedDim(0));
  Value* batch = b.Length(op.Input("input"), op.Int("input_dim_idx"));
  const DType dtype = op.Dtype("dtype");
  return b.Full(
      b.Concat({b.Slice(shape, {0}, {0}, {axis}), batch, b.Slice(shape, {0}, {axis + 1}, {kToEnd})}),
      op.Scalar("value", dtype), dtype);
}

Values FullIntArray(const Op& op, Builder& /*b*/) { return op.Vector("value", op.Dtype("dtype")); }

Values AssignValue(const Op& op, Builder& b) {
  return b.Constant(op.Vector("values", op.Dtype("dtype"))->constant.value().Reshaped(op.Ints("shape")));
}

Values Arange(const Op& op, Builder& b) {
  const DType dtype = op.Dtype("dtype", op.Input("start")->dtype());
  return b.Emit("Range", {op.Scalar("start", dtype), op.Scalar("end", dtype), op.Scalar("step", dtype)});
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"arange", Arange},
    {"assign_value", AssignValue},
    {"full", Full},
    {"full_batch_size_like", FullBatchSizeLike},
    {"full_int_array", FullIntArray},
    {"full_like", FullLike},
    {"full_with_tensor", Full},
});

}  // namespace

Lowerings CreationLowerings() { return kLowerings; }

}  // namespace p2o
