#include "engine/graph/onnx_inference.h"

#include <onnx/defs/schema.h>
#include <onnx/defs/shape_inference.h>

#include <algorithm>
#include <deque>

#include "engine/base/error.h"
#include "engine/graph/opsets.h"
#include "engine/graph/schema_registry.h"
#include "engine/graph/to_proto.h"

namespace p2o {
namespace {

std::string SymbolName(Dim dim) { return std::to_string(dim.value()); }

Type FromProto(const onnx::TypeProto& proto) {
  const bool is_sequence = proto.has_sequence_type();
  const auto& tensor = (is_sequence ? proto.sequence_type().elem_type() : proto).tensor_type();
  Type type{.dtype = static_cast<DType>(tensor.elem_type()), .is_sequence = is_sequence};
  if (!tensor.has_shape()) return type;
  type.shape.emplace();
  for (const auto& dim : tensor.shape().dim()) {
    Dim& to = type.shape->emplace_back();
    if (dim.has_dim_value()) to = dim.dim_value();
    if (dim.has_dim_param()) to = Dim::Symbol(std::stoll(dim.dim_param()));
  }
  return type;
}

class Context final : public onnx::InferenceContext {
 public:
  explicit Context(const Node& node)
      : node_(node),
        attributes_(node.attributes.size()),
        inputs_(node.inputs().size()),
        outputs_(node.outputs().size()) {
    for (size_t i = 0; i < attributes_.size(); ++i) ToProto(node.attributes[i], attributes_[i]);
    for (size_t i = 0; i < inputs_.size(); ++i) {
      if (node.input(i)) ToProto(node.input(i)->type, SymbolName, inputs_[i]);
    }
  }

  const onnx::AttributeProto* getAttribute(const std::string& name) const override {
    const auto found = std::ranges::find(attributes_, name, &onnx::AttributeProto::name);
    return found == attributes_.end() ? nullptr : &*found;
  }
  size_t getNumInputs() const override { return inputs_.size(); }
  const onnx::TypeProto* getInputType(size_t index) const override {
    return node_.input(index) ? &inputs_[index] : nullptr;
  }
  const onnx::TensorProto* getInputData(size_t index) const override {
    constexpr int64_t kMostElements = 1 << 16;
    const Value* input = node_.input(index);
    if (!input || !input->constant || input->constant->size() > kMostElements) return nullptr;
    ToProto(*input->constant, data_.emplace_back());
    return &data_.back();
  }
  const onnx::TensorShapeProto* getSymbolicInput(size_t index) const override {
    const Value* input = node_.input(index);
    if (!input || !input->elements) return nullptr;
    ToProto(*input->elements, SymbolName, symbolic_.emplace_back());
    return &symbolic_.back();
  }
  size_t getNumOutputs() const override { return outputs_.size(); }
  onnx::TypeProto* getOutputType(size_t index) override { return &outputs_.at(index); }
  onnx::GraphInferencer* getGraphAttributeInferencer(const std::string& /*name*/) override { return nullptr; }
  const onnx::SparseTensorProto* getInputSparseData(size_t /*index*/) const override { return nullptr; }

 private:
  const Node& node_;
  std::vector<onnx::AttributeProto> attributes_;
  std::vector<onnx::TypeProto> inputs_;
  std::vector<onnx::TypeProto> outputs_;
  mutable std::deque<onnx::TensorProto> data_;
  mutable std::deque<onnx::TensorShapeProto> symbolic_;
};

// ONNX's functions divide by these attributes, and index the operands, without looking first.
void RequireSafe(const Node& node, const onnx::OpSchema& schema) {
  for (const std::string_view name : {"strides", "dilations", "kernel_shape", "group", "blocksize"}) {
    const auto is_absurd = [](int64_t number) { return number <= 0 || number > INT32_MAX; };
    if (is_absurd(node.Int(name, 1)) || std::ranges::any_of(node.Ints(name), is_absurd)) {
      throw MalformedGraph(Format("{} must be positive", name));
    }
  }
  for (int slot = 0; slot < schema.min_input(); ++slot) {
    if (!node.input(slot)) throw MalformedGraph(Format("an operand of {} is missing", node.op));
  }
}

}  // namespace

std::vector<Type> InferWithOnnx(const Node& node) {
  const onnx::OpSchema* schema = Schemas().GetSchema(node.op, kDialectOpset);
  if (!schema) throw InternalError(Format("ONNX has no operator {}", node.op));
  RequireSafe(node, *schema);
  Context context(node);
  try {
    schema->GetTypeAndShapeInferenceFunction()(context);
  } catch (const std::runtime_error& error) {
    std::string operands;
    for (const Value* input : node.inputs()) {
      if (input && operands.size() < 200) operands += (operands.empty() ? "" : ", ") + ToString(input->type);
    }
    throw MalformedGraph(Format("{} cannot take {}: {}", node.op, operands, Printable(error.what())));
  }
  std::vector<Type> types;
  types.reserve(node.outputs().size());
  for (size_t i = 0; i < node.outputs().size(); ++i) types.push_back(FromProto(*context.getOutputType(i)));
  return types;
}

}  // namespace p2o
