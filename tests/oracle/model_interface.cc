#include "tests/oracle/model_interface.h"

#include <onnx/defs/printer.h>
#include <onnx/onnx_pb.h>

#include <map>
#include <ranges>
#include <set>

#include "engine/base/error.h"

namespace p2o::oracle {
namespace {

using Shape = std::vector<std::variant<int64_t, std::string>>;

onnx::ModelProto Parse(const std::string& bytes) {
  onnx::ModelProto model;
  if (!model.ParseFromString(bytes)) throw Mismatch("the output is not an ONNX model");
  return model;
}

void AddOperators(const onnx::GraphProto& graph, std::vector<std::string>& operators) {
  for (const auto& node : graph.node()) {
    operators.push_back(node.op_type());
    for (const auto& attribute : node.attribute()) AddOperators(attribute.g(), operators);
  }
}

Shape ShapeOf(const onnx::TypeProto::Tensor& type) {
  Shape shape;
  for (const auto& axis : type.shape().dim()) {
    axis.has_dim_value() ? shape.emplace_back(axis.dim_value()) : shape.emplace_back(axis.dim_param());
  }
  return shape;
}

std::string Describe(const Shape& shape) {
  std::string text;
  for (const auto& axis : shape) {
    const auto* name = std::get_if<std::string>(&axis);
    text += text.empty() ? "" : ", ";
    text += !name ? std::to_string(std::get<int64_t>(axis)) : name->empty() ? "?" : *name;
  }
  return "[" + text + "]";
}

std::vector<int64_t> WithFreeAxes(const Shape& shape) {
  std::vector<int64_t> sizes;
  for (const auto& axis : shape) sizes.push_back(axis.index() == 0 ? std::get<int64_t>(axis) : -1);
  return sizes;
}

// `lengths` gains the named axes that it has not seen.
bool Fits(const Shape& declared, const std::vector<int64_t>& real, std::map<std::string, int64_t>& lengths) {
  if (declared.size() != real.size()) return false;
  for (const auto& [axis, length] : std::views::zip(declared, real)) {
    const auto* name = std::get_if<std::string>(&axis);
    if (name && name->empty()) continue;
    const int64_t expected = name ? lengths.emplace(*name, length).first->second : std::get<int64_t>(axis);
    if (expected != length) return false;
  }
  return true;
}

}  // namespace

ModelInterface::ModelInterface(const std::string& model) {
  const onnx::ModelProto proto = Parse(model);
  for (const auto& import : proto.opset_import()) {
    if (import.domain().empty()) opset_ = import.version();
  }
  for (const auto& node : proto.graph().node()) operators_.push_back(node.op_type());
  AddOperators(proto.graph(), operators_with_bodies_);
  const auto declare = [](const onnx::ValueInfoProto& value) {
    const auto& type = value.type().tensor_type();
    return Declaration{value.name(), &TypeFromOnnx(type.elem_type()), ShapeOf(type)};
  };
  // Up to IR version 3, the inputs must list the weights too.
  std::set<std::string> weights;
  if (proto.ir_version() <= 3) {
    for (const auto& weight : proto.graph().initializer()) weights.insert(weight.name());
  }
  for (const auto& input : proto.graph().input()) {
    if (!weights.contains(input.name())) inputs_.push_back(declare(input));
  }
  for (const auto& output : proto.graph().output()) outputs_.push_back(declare(output));
}

void ModelInterface::CheckAgainst(const Recording& recording, int opset) const {
  if (opset_ != opset) throw Mismatch(Format("the model has opset {}", opset_));
  std::set<std::string> taken;
  const auto check = [&](const std::vector<Declaration>& ours, const std::vector<Tensor>& paddles,
                         std::string_view kind) {
    if (ours.size() != paddles.size()) {
      throw Mismatch(Format("the model has {} {}s, but Paddle's has {}", ours.size(), kind, paddles.size()));
    }
    for (const auto& [declared, tensor] : std::views::zip(ours, paddles)) {
      // Paddle may give two tensors one name, which ONNX cannot. The first keeps it.
      const bool is_first = taken.insert(tensor.name).second;
      if ((is_first && declared.name != tensor.name) || declared.type != tensor.type) {
        throw Mismatch(Format("the {} {} {} stands for Paddle's {} {}", kind, declared.type->name,
                              Quoted(declared.name), tensor.type->name, Quoted(tensor.name)));
      }
    }
  };
  check(inputs_, recording.runs.front().inputs, "input");
  check(outputs_, recording.runs.front().outputs, "output");
  if (recording.options.contains("input_shapes")) return;
  for (const Declaration& input : inputs_) {
    const std::vector<int64_t>& paddles = recording.declared_shapes.at(input.name);
    if (WithFreeAxes(input.shape) != paddles) {
      throw Mismatch(Format("the input {} is declared as {}, but as {} by Paddle", Quoted(input.name),
                            Describe(input.shape), ToString(paddles)));
    }
  }
}

void ModelInterface::CheckShapes(const Run& run, bool rank_may_vary) const {
  std::map<std::string, int64_t> lengths;
  const auto check = [&](const std::vector<Declaration>& ours, const std::vector<Tensor>& paddles) {
    for (const auto& [declared, tensor] : std::views::zip(ours, paddles)) {
      if (rank_may_vary && declared.shape.size() != tensor.shape.size()) continue;
      if (Fits(declared.shape, tensor.shape, lengths)) continue;
      std::string known;
      for (const auto& [name, length] : lengths) known += Format("; {} = {}", name, length);
      throw Mismatch(Format("{} is declared as {}, but is {}{}", Quoted(declared.name),
                            Describe(declared.shape), ToString(tensor.shape), known));
    }
  };
  check(inputs_, run.inputs);
  check(outputs_, run.outputs);
}

std::vector<std::string> ModelInterface::OutputNames() const {
  return outputs_ | std::views::transform(&Declaration::name) | std::ranges::to<std::vector>();
}

std::string ModelText(const std::string& model) { return onnx::ProtoToString(Parse(model)); }

}  // namespace p2o::oracle
