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

// Paddle leaves the elements undefined.
Values Empty(const Op& op, Builder& b) { return b.Full(op.Vector("shape"), 0, op.Dtype("dtype")); }

Values EmptyLike(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  return b.Full(b.ShapeOf(x), 0, op.Dtype("dtype", x->dtype()));
}

// A comparison, because ONNX's OneHot wraps a negative class, and Paddle gives it no 1.
Value* MarkClasses(const Op& op, Builder& b, Value* classes) {
  op.Ignore({"allow_out_of_range"});  // Without it, such a class is an error.
  Value* all = b.Iota(op.Scalar("num_classes", DType::kInt64));
  return b.Cast(b.Equal(b.Cast(classes, DType::kInt64), all), op.Dtype("dtype", DType::kFloat32));
}

Values OneHot(const Op& op, Builder& b) { return MarkClasses(op, b, b.Unsqueeze(op.Input("x"), {-1})); }

// The classes come with a last axis of 1.
Values OneHotOfColumn(const Op& op, Builder& b) { return MarkClasses(op, b, op.Input("x")); }

// A negative `max_len` stands for the greatest length.
Values SequenceMask(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  Value* width = op.Scalar("max_len", DType::kInt64);
  // With a 0, as there may be no lengths.
  Value* lengths = b.Concat({b.AsVector(x), b.Reals({0}, x->dtype())});
  Value* longest = b.Cast(b.Reduce("ReduceMax", lengths, {0}, false), DType::kInt64);
  Value* steps = b.Iota(b.Where(b.Less(width, 0), longest, width));
  return b.Cast(b.Less(b.Cast(steps, x->dtype()), b.Unsqueeze(x, {-1})), op.Dtype("out_dtype"));
}

Values Copy(const Op& op, Builder& /*b*/) {
  op.Ignore({"dst_place_type"});  // The runtime places tensors itself.
  return op.Input("x");
}

Values Print(const Op& op, Builder& /*b*/) {
  // ONNX has no way to print, and these only shape the text.
  op.Ignore({"first_n", "message", "summarize", "print_phase", "print_tensor_layout", "print_tensor_lod",
             "print_tensor_name", "print_tensor_shape", "print_tensor_type", "is_forward"});
  return op.Input("in");
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"assign_value", AssignValue},
    {"empty", Empty},
    {"empty_like", EmptyLike},
    {"full", Full},
    {"full_batch_size_like", FullBatchSizeLike},
    {"full_int_array", FullIntArray},
    {"full_like", FullLike},
    {"full_with_tensor", Full},
    {"legacy.one_hot", OneHotOfColumn},
    {"memcpy", Copy},
    {"memcpy_d2h", Copy},
    {"one_hot", OneHot},
    {"print", Print},
    {"sequence_mask", SequenceMask},
    {"share_data", Copy},
});

}  // namespace

Lowerings CreationLowerings() { return kLowerings; }

}  // namespace p2o
