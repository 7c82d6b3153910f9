#include "engine/ops/math/families.h"

namespace p2o {
namespace {

// No axes mean all of them.
Value* ReduceAxes(const Op& op, Builder& b, std::string_view onnx, Value* x) {
  std::vector<int64_t> axes = op.Ints("axis");
  if (axes.empty() || x->rank() == 0) axes = Indices(0, x->rank());
  return b.Reduce(onnx, x, axes, op.Bool("keepdim"));
}

template <OnnxOp Onnx>
Values Reduce(const Op& op, Builder& b) {
  return ReduceAxes(op, b, Onnx.name(), op.Input("x"));
}

Values Sum(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  const bool widens = x->dtype() == DType::kBool || x->dtype() == DType::kInt32;
  return ReduceAxes(op, b, "ReduceSum", b.Cast(x, op.Dtype("dtype", widens ? DType::kInt64 : x->dtype())));
}

template <OnnxOp Onnx>
Values ArgExtreme(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  const int64_t axis = op.Int("axis");
  const bool keep_dims = op.Bool("keepdims");
  Value* index = nullptr;
  if (op.Bool("flatten") || x->rank() == 0) {
    index = b.Emit(Onnx.name(), {b.AsVector(x)}, {{"axis", 0}, {"keepdims", 0}});
    if (keep_dims) index = b.Unsqueeze(index, Indices(0, x->rank()));
  } else {
    index = b.Emit(Onnx.name(), {x}, {{"axis", x->Axis(axis)}, {"keepdims", keep_dims}});
  }
  return b.Cast(index, op.Dtype("dtype", DType::kInt64));
}

Values Cumsum(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  const bool flatten = op.Bool("flatten");
  Value* line = flatten || x->rank() == 0 ? b.AsVector(x) : x;
  Value* sums = b.Emit("CumSum", {line, op.Scalar("axis", DType::kInt64)},
                       {{"exclusive", op.Bool("exclusive")}, {"reverse", op.Bool("reverse")}});
  return !flatten && x->rank() == 0 ? b.AsScalar(sums) : sums;
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"argmax", ArgExtreme<"ArgMax">},
    {"argmin", ArgExtreme<"ArgMin">},
    {"cumsum", Cumsum},
    {"max", Reduce<"ReduceMax">},
    {"mean", Reduce<"ReduceMean">},
    {"min", Reduce<"ReduceMin">},
    {"sum", Sum},
});

}  // namespace

Lowerings ReductionLowerings() { return kLowerings; }

}  // namespace p2o
