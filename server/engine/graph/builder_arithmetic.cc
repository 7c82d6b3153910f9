#include <algorithm>

#include "engine/graph/builder.h"

namespace p2o {
namespace {

DType TypeOf(const Operand& x, const Operand& y) {
  if (x.value) return x.value->dtype();
  if (y.value) return y.value->dtype();
  return x.is_integer && y.is_integer ? DType::kInt64 : DType::kFloat32;
}

// True if `y` is `number`, and broadcasting it leaves `x` as it is.
bool IsNeutral(const Operand& y, double number, const Operand& x) {
  if (!x.value) return false;
  if (!y.value) return (y.is_integer ? static_cast<double>(y.integer) : y.real) == number;
  return y.value->AsReal() == number && y.value->dtype() == x.value->dtype() &&
         y.value->rank() <= (x.value->type.shape ? x.value->rank() : 0);
}

}  // namespace

Value* Builder::Cast(Value* x, DType dtype) {
  if (dtype == DType::kUndefined) throw MalformedGraph("an element type is missing");
  return x->dtype() == dtype ? x : Emit("Cast", {x}, {{"to", dtype}});
}

Value* Builder::Binary(std::string_view op, const Operand& x, const Operand& y) {
  const DType dtype = TypeOf(x, y);
  return Emit(op, {x.value ? x.value : Scalar(x, dtype), y.value ? y.value : Scalar(y, dtype)});
}

Value* Builder::Add(const Operand& x, const Operand& y) {
  if (IsNeutral(y, 0, x)) return x.value;
  return IsNeutral(x, 0, y) ? y.value : Binary("Add", x, y);
}

Value* Builder::Sub(const Operand& x, const Operand& y) {
  return IsNeutral(y, 0, x) ? x.value : Binary("Sub", x, y);
}

Value* Builder::Mul(const Operand& x, const Operand& y) {
  if (IsNeutral(y, 1, x)) return x.value;
  return IsNeutral(x, 1, y) ? y.value : Binary("Mul", x, y);
}

Value* Builder::Div(const Operand& x, const Operand& y) {
  return IsNeutral(y, 1, x) ? x.value : Binary("Div", x, y);
}

Value* Builder::Clip(Value* x, const Operand& low, const Operand& high) {
  return Emit("Clip", {x, AsScalar(Scalar(low, x->dtype())), AsScalar(Scalar(high, x->dtype()))});
}

Value* Builder::Where(Value* condition, const Operand& x, const Operand& y) {
  const DType dtype = TypeOf(x, y);
  Value* if_true = x.value ? x.value : Scalar(x, dtype);
  Value* if_false = y.value ? y.value : Scalar(y, dtype);
  Value* result = Emit("Where", {condition, if_true, if_false});
  const std::optional<std::vector<int64_t>> flags = condition->AsInts();
  if (!flags || flags->empty() || std::ranges::contains(*flags, 1 - flags->front())) return result;
  Value* chosen = flags->front() ? if_true : if_false;
  return chosen->type.shape && chosen->type == result->type ? chosen : result;
}

Value* Builder::Reduce(std::string_view op, Value* x, std::vector<int64_t> axes, bool keep_dims) {
  if (axes.empty()) return x;
  for (int64_t& axis : axes) axis = x->Axis(axis);
  std::ranges::sort(axes);
  axes.erase(std::ranges::unique(axes).begin(), axes.end());
  return Emit(op, {x, Ints(axes)}, {{"keepdims", keep_dims}});
}

}  // namespace p2o
