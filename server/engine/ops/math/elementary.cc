#include "engine/ops/math/elementary.h"

#include <algorithm>
#include <limits>

namespace p2o {
namespace {

DType FloatType(const Value* x) { return IsFloat(x->dtype()) ? x->dtype() : DType::kFloat32; }

bool IsNeverNegative(const Value* x, int depth) {
  if (x->dtype() == DType::kUint8) return true;
  if (x->elements && std::ranges::all_of(*x->elements, &Dim::is_length)) return true;
  const Node* node = x->producer();
  if (!node || depth == 0) return false;
  const auto holds = [&](const Value* input) { return IsNeverNegative(input, depth - 1); };
  if (node->Is("TopK")) return x == node->output(1);
  if (node->Is("Div")) return std::ranges::all_of(node->inputs(), holds);
  const auto moves = {"Gather", "Reshape", "Slice", "Squeeze", "Unsqueeze"};
  return std::ranges::any_of(moves, [&](const char* op) { return node->Is(op); }) && holds(node->input(0));
}

}  // namespace

Value* AsFloat(Builder& b, Value* x) { return b.Cast(x, FloatType(x)); }

Value* AsWideFloat(Builder& b, Value* x) {
  return x->dtype() == DType::kFloat64 ? x : b.Cast(x, DType::kFloat32);
}

Value* InWideFloat(Builder& b, Value* x, const std::function<Value*(Value*)>& compute) {
  return b.Cast(compute(AsWideFloat(b, x)), FloatType(x));
}

Value* InFloat64(Builder& b, Value* x, const std::function<Value*(Value*)>& compute) {
  return b.Cast(compute(b.Cast(x, DType::kFloat64)), FloatType(x));
}

double LargestFinite(DType dtype) {
  if (dtype == DType::kFloat16) return 65504;
  if (dtype == DType::kBfloat16) return 0x1.fep127;
  return dtype == DType::kFloat64 ? std::numeric_limits<double>::max() : std::numeric_limits<float>::max();
}

Value* IsNan(Builder& b, Value* x) {
  return IsFloat(x->dtype()) ? b.Emit("IsNaN", {x}) : b.Full(b.ShapeOf(x), 0, DType::kBool);
}

Value* IsInfinite(Builder& b, Value* x) {
  return IsFloat(x->dtype()) ? b.Emit("IsInf", {x}) : b.Full(b.ShapeOf(x), 0, DType::kBool);
}

Value* Truncate(Builder& b, Value* x) {
  if (!IsFloat(x->dtype())) return x;
  return b.Where(b.Less(x, 0), b.Emit("Ceil", {x}), b.Emit("Floor", {x}));
}

Value* SignBit(Builder& b, Value* x) { return b.Less(b.Add(x, b.Emit("Reciprocal", {x})), 0); }

Value* NegateWhere(Builder& b, Value* flags, Value* x) {
  return b.Mul(x, b.Where(flags, b.Scalar(-1, x->dtype()), 1));
}

Value* Log1p(Builder& b, Value* x) {
  Value* sum = b.Add(x, 1);
  Value* log = b.Emit("Log", {sum});
  Value* rounding = b.Sub(b.Sub(sum, 1), x);
  return b.Where(b.Less(b.Emit("Abs", {x}), 0.5), b.Sub(log, b.Div(rounding, sum)), log);
}

// No step can overflow, as subtracting the remainder first would at the ends of the type's range.
Value* FloorQuotient(Builder& b, Value* x, Value* y) {
  Value* quotient = b.Div(x, y);
  if (IsNeverNegative(x) && IsNeverNegative(y)) return quotient;
  Value* product = b.Mul(quotient, y);
  Value* was_rounded_up =
      IsNeverNegative(y) ? b.Less(x, product) : b.Less(b.Mul(b.Sub(x, product), b.Emit("Sign", {y})), 0);
  return b.Sub(quotient, b.Cast(was_rounded_up, x->dtype()));
}

bool IsNeverNegative(const Value* x) {
  constexpr int kMostSteps = 6;
  return IsNeverNegative(x, kMostSteps);
}

// A count, because ONNX long left the maximum of nothing undefined.
Value* Any(Builder& b, Value* flags, const std::vector<int64_t>& axes, bool keep_dims) {
  if (axes.empty()) return flags;
  return b.Cast(b.Reduce("ReduceSum", b.Cast(flags, DType::kInt32), axes, keep_dims), DType::kBool);
}

}  // namespace p2o
