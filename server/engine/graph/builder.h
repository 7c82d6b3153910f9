#pragma once

#include <concepts>
#include <functional>
#include <initializer_list>
#include <limits>
#include <string_view>
#include <vector>

#include "engine/graph/model.h"

namespace p2o {

// A value, or a number that takes the type of the value beside it.
struct Operand {
  // NOLINTBEGIN(*-explicit-*): these let arithmetic read as a formula.
  Operand(Value* operand) : value(operand) {}
  Operand(std::integral auto number) : integer(static_cast<int64_t>(number)), is_integer(true) {}
  Operand(double number) : real(number) {}
  // NOLINTEND(*-explicit-*)

  Value* value = nullptr;
  int64_t integer = 0;
  double real = 0;
  bool is_integer = false;
};

// A list of integers that is given as numbers, or as a 1-D int64 value.
struct IntList {
  // NOLINTBEGIN(*-explicit-*)
  IntList(Value* list) : value(list) {}
  IntList(std::vector<int64_t> list) : numbers(std::move(list)) {}
  IntList(std::initializer_list<int64_t> list) : numbers(list) {}
  // NOLINTEND(*-explicit-*)

  Value* value = nullptr;
  std::vector<int64_t> numbers;
};

// As the bound of a slice: past the last element, or before the first.
inline constexpr int64_t kToEnd = std::numeric_limits<int64_t>::max();
inline constexpr int64_t kToFront = std::numeric_limits<int64_t>::min();

// One pass through a loop.
struct LoopStep {
  Value* condition = nullptr;  // Whether to go on. Null means always.
  Values carried;
  Values scanned;  // Each is stacked over all passes.
};

// Adds nodes of the dialect to a graph. Each is typed as it is emitted, and folded if its results are known,
// so the same calls serve fixed and free shapes. The named methods also skip what would change nothing.
class Builder {
 public:
  // Appends to the model's graph.
  explicit Builder(Model& model) : model_(model), next_(&model.graph().end()) {}
  // Inserts before `next`, on behalf of the same Paddle operator.
  Builder(Model& model, Node& next) : model_(model), next_(&next), origin_(next.origin) {}

  Model& model() const { return model_; }
  const Origin* origin() const { return origin_; }
  void set_origin(const Origin* origin) { origin_ = origin; }

  Value* Emit(std::string_view op, const Values& inputs, Attributes attributes = {});
  Values EmitMany(std::string_view op, const Values& inputs, Attributes attributes, size_t results);
  // A node outside the standard domain, which only the caller can type.
  Values EmitForeign(std::string_view domain, std::string_view op, const Values& inputs,
                     Attributes attributes, const std::vector<Type>& types);

  // Control flow (builder_control_flow.cc). A branch may give null for a result that only the other one has.
  Values If(Value* condition, const std::function<Values()>& then, const std::function<Values()>& otherwise);
  // Returns the carried values, then the scanned ones. `count` and `condition` may each be null. `body` gets
  // the pass's number and the carried values. It runs again, with looser types, if a carried shape turns out
  // to change.
  Values Loop(Value* count, Value* condition, Values initial,
              const std::function<LoopStep(Value* pass, const Values& carried)>& body);
  // A value of the type that nobody will read, with a length of 0 on each free axis.
  Value* Filler(const Type& type);

  // Constants.
  Value* Constant(Tensor tensor) { return model_.Constant(std::move(tensor)); }
  Value* Int(int64_t number);                                     // 0-D int64.
  Value* Ints(const IntList& list);                               // 1-D int64.
  Value* Reals(const std::vector<double>& numbers, DType dtype);  // 1-D.
  Value* Scalar(const Operand& operand, DType dtype);  // A number as a 0-D constant. A value is only cast.

  // Arithmetic (builder_arithmetic.cc).
  Value* Cast(Value* x, DType dtype);
  Value* Add(const Operand& x, const Operand& y);
  Value* Sub(const Operand& x, const Operand& y);
  Value* Mul(const Operand& x, const Operand& y);
  Value* Div(const Operand& x, const Operand& y);  // Integers round towards zero.
  Value* Pow(const Operand& x, const Operand& y) { return Binary("Pow", x, y); }
  Value* Min(const Operand& x, const Operand& y) { return Binary("Min", x, y); }
  Value* Max(const Operand& x, const Operand& y) { return Binary("Max", x, y); }
  Value* Equal(const Operand& x, const Operand& y) { return Binary("Equal", x, y); }
  Value* Less(const Operand& x, const Operand& y) { return Binary("Less", x, y); }
  Value* Greater(const Operand& x, const Operand& y) { return Binary("Greater", x, y); }
  Value* LessOrEqual(const Operand& x, const Operand& y) { return Binary("LessOrEqual", x, y); }
  Value* GreaterOrEqual(const Operand& x, const Operand& y) { return Binary("GreaterOrEqual", x, y); }
  Value* And(Value* x, Value* y) { return Binary("And", x, y); }
  Value* Or(Value* x, Value* y) { return Binary("Or", x, y); }
  Value* Binary(std::string_view op, const Operand& x, const Operand& y);
  Value* Not(Value* x) { return Emit("Not", {x}); }
  Value* Neg(Value* x) { return Emit("Neg", {x}); }
  Value* Clip(Value* x, const Operand& low, const Operand& high);
  Value* Where(Value* condition, const Operand& x, const Operand& y);
  // `op` is one of ONNX's Reduce operators. No axes reduce nothing.
  Value* Reduce(std::string_view op, Value* x, std::vector<int64_t> axes, bool keep_dims);

  // Shapes (builder_shapes.cc). Axes may be negative.
  Value* ShapeOf(Value* x);
  Value* ShapeOf(Value* x, int64_t first_axis, int64_t end_axis);  // As Python's shape[first:end].
  Value* Length(Value* x, int64_t axis);                           // 1-D, so that lengths concatenate.
  Value* AsScalar(Value* x);                                       // `x` has one element.
  Value* AsVector(Value* x);
  Value* Reshape(Value* x, const IntList& shape);  // 0 copies a length, and -1 is what remains.
  Value* Transpose(Value* x, std::vector<int64_t> order);
  Value* MoveAxis(Value* x, int64_t from, int64_t to);
  Value* Squeeze(Value* x, std::vector<int64_t> axes);
  Value* Unsqueeze(Value* x, std::vector<int64_t> axes);  // Axes of the result.
  Value* Concat(const Values& parts, int64_t axis = 0);
  Values Split(Value* x, int64_t axis, const IntList& lengths);
  Values SplitEvenly(Value* x, int64_t axis, int64_t parts);
  Value* Slice(Value* x, std::vector<int64_t> axes, const IntList& starts, const IntList& ends,
               const IntList& steps = {});
  Value* Gather(Value* x, Value* indices, int64_t axis = 0);
  Value* Expand(Value* x, const IntList& shape);
  Value* Full(const IntList& shape, const Operand& fill, DType dtype);
  Value* Iota(const Operand& count);  // 0, 1, ..., count - 1 as int64. `count` has one element.

 private:
  Node& Insert(std::string_view op, const Values& inputs, Attributes attributes);
  // Runs `emit` with the builder pointed at the end of `graph`.
  void Within(Graph& graph, const std::function<void()>& emit);
  Value* Conform(Value* x, const Value* other);

  Model& model_;
  Node* next_;
  const Origin* origin_ = nullptr;
};

// first, first + 1, ..., end - 1
std::vector<int64_t> Indices(int64_t first, int64_t end);

}  // namespace p2o
