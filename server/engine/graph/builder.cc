#include "engine/graph/builder.h"

#include <algorithm>
#include <numeric>

#include "engine/graph/evaluator.h"
#include "engine/graph/inference.h"

namespace p2o {

Node& Builder::Insert(std::string_view op, const Values& inputs, Attributes attributes) {
  Node& node = next_->graph().InsertBefore(*next_, op);
  node.SetInputs(inputs);
  node.attributes = std::move(attributes);
  node.origin = origin_;
  return node;
}

Value* Builder::Emit(std::string_view op, const Values& inputs, Attributes attributes) {
  return EmitMany(op, inputs, std::move(attributes), 1).front();
}

Values Builder::EmitMany(std::string_view op, const Values& inputs, Attributes attributes, size_t results) {
  Node& node = Insert(op, inputs, std::move(attributes));
  for (size_t i = 0; i < results; ++i) node.AddOutput(model_.NewValue({}));
  try {
    InferTypes(node, model_.symbols());
  } catch (const Error&) {
    node.graph().Erase(node);  // The caller may go on in another way.
    throw;
  }
  std::optional<Values> constants = Evaluate(node, model_);
  if (!constants) return node.outputs();
  node.graph().Erase(node);
  return *std::move(constants);
}

Values Builder::EmitForeign(std::string_view domain, std::string_view op, const Values& inputs,
                            Attributes attributes, const std::vector<Type>& types) {
  Node& node = Insert(op, inputs, std::move(attributes));
  node.domain = domain;
  for (const Type& type : types) node.AddOutput(model_.NewValue(type));
  return node.outputs();
}

Value* Builder::Int(int64_t number) { return Scalar(number, DType::kInt64); }

Value* Builder::Ints(const IntList& list) {
  if (list.value) return list.value;
  return Constant(Tensor::FromInts(DType::kInt64, {std::ssize(list.numbers)}, list.numbers));
}

Value* Builder::Reals(const std::vector<double>& numbers, DType dtype) {
  return Constant(Tensor::FromReals(dtype, {std::ssize(numbers)}, numbers));
}

Value* Builder::Scalar(const Operand& operand, DType dtype) {
  if (operand.value) return Cast(operand.value, dtype);
  return Constant(operand.is_integer ? Tensor::FromInts(dtype, {}, {&operand.integer, 1})
                                     : Tensor::FromReals(dtype, {}, {&operand.real, 1}));
}

std::vector<int64_t> Indices(int64_t first, int64_t end) {
  std::vector<int64_t> indices(std::max<int64_t>(end - first, 0));
  std::ranges::iota(indices, first);
  return indices;
}

}  // namespace p2o
