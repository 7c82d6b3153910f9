#include "engine/graph/schema.h"

#include <onnx/defs/schema.h>

#include <algorithm>
#include <array>

#include "engine/base/error.h"
#include "engine/graph/opsets.h"
#include "engine/graph/schema_registry.h"

namespace p2o {
namespace {

using Parameter = onnx::OpSchema::FormalParameter;

const onnx::OpSchema* FindSchema(std::string_view op, int opset) {
  const onnx::OpSchema* schema = Schemas().GetSchema(std::string(op), opset);
  return schema && !schema->Deprecated() ? schema : nullptr;
}

const Parameter* ParameterAt(const std::vector<Parameter>& parameters, size_t slot) {
  if (slot < parameters.size()) return &parameters[slot];
  const bool variadic = !parameters.empty() && parameters.back().GetOption() == onnx::OpSchema::Variadic;
  return variadic ? &parameters.back() : nullptr;
}

// ONNX interns the names of its types, so they are compared by address. If may give each of them.
onnx::DataType InternedType(DType dtype, bool is_sequence) {
  static const auto kTypes = [] {
    std::array<std::array<onnx::DataType, 2>, std::to_underlying(DType::kBfloat16) + 1> types{};
    for (const onnx::DataType type : FindSchema("If", kDialectOpset)->outputs().front().GetTypes()) {
      std::string_view name = *type;
      const bool is_list = name.starts_with("seq(");
      name.remove_prefix(is_list ? 4 : 0);
      if (!name.starts_with("tensor(")) continue;
      name = name.substr(7, name.find(')') - 7);
      const DType element = DTypeNamed(name == "float" ? "float32" : name == "double" ? "float64" : name);
      if (element != DType::kUndefined) types.at(std::to_underlying(element)).at(is_list ? 1 : 0) = type;
    }
    return types;
  }();
  return kTypes.at(std::to_underlying(dtype)).at(is_sequence ? 1 : 0);
}

bool Allows(const Parameter& parameter, DType dtype, bool is_sequence = false) {
  return parameter.GetTypes().contains(InternedType(dtype, is_sequence));
}

std::vector<DType> AllowedTypes(const Parameter& parameter) {
  std::vector<DType> allowed;
  allowed.reserve(std::to_underlying(DType::kBfloat16));
  for (uint8_t code = 1; code <= std::to_underlying(DType::kBfloat16); ++code) {
    const auto dtype = static_cast<DType>(code);
    if (Allows(parameter, dtype)) allowed.push_back(dtype);
  }
  return allowed;
}

bool IsDefault(const Attribute& attribute, const onnx::OpSchema& schema) {
  if (const auto* list = std::get_if<std::vector<int64_t>>(&attribute.value)) {
    return attribute.name == "dilations" && std::ranges::all_of(*list, [](int64_t n) { return n == 1; });
  }
  const auto found = schema.attributes().find(attribute.name);
  if (found == schema.attributes().end()) return false;
  const onnx::AttributeProto& standard = found->second.default_value;
  return (standard.has_i() && attribute.value == Attribute::Data(standard.i())) ||
         (standard.has_f() && attribute.value == Attribute::Data(standard.f())) ||
         (standard.has_s() && attribute.value == Attribute::Data(standard.s()));
}

std::optional<std::string> OperandViolation(const Values& values, const std::vector<Parameter>& parameters) {
  for (size_t slot = 0; slot < std::max(values.size(), parameters.size()); ++slot) {
    const Value* value = slot < values.size() ? values[slot] : nullptr;
    const Parameter* parameter = ParameterAt(parameters, slot);
    if (!value && parameter && parameter->GetOption() == onnx::OpSchema::Single) {
      return Format("requires the operand {}", parameter->GetName());
    }
    if (!value) continue;
    if (!parameter) return "has too few operands";
    if (!Allows(*parameter, value->dtype(), value->type.is_sequence)) {
      return Format("does not take {}{}", value->type.is_sequence ? "a list of " : "", Name(value->dtype()));
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<TypeGroup> TypeGroups(const Node& node, int opset) {
  const onnx::OpSchema* schema = FindSchema(node.op, opset);
  std::vector<TypeGroup> groups;
  std::vector<std::string_view> names;
  if (!schema || !node.bodies.empty()) return groups;
  const auto add = [&](const Values& values, const std::vector<Parameter>& parameters, auto members) {
    for (size_t slot = 0; slot < values.size(); ++slot) {
      const Parameter* parameter = ParameterAt(parameters, slot);
      if (!values[slot] || values[slot]->type.is_sequence || !parameter) continue;
      const size_t index = std::ranges::find(names, parameter->GetTypeStr()) - names.begin();
      if (index == names.size()) {
        names.push_back(parameter->GetTypeStr());
        groups.push_back({.allowed = AllowedTypes(*parameter)});
      }
      (groups[index].*members).push_back(slot);
    }
  };
  add(node.inputs(), schema->inputs(), &TypeGroup::inputs);
  add(node.outputs(), schema->outputs(), &TypeGroup::outputs);
  return groups;
}

void DropDefaultAttributes(Node& node, int opset) {
  if (node.attributes.empty()) return;
  const onnx::OpSchema* target = FindSchema(node.op, opset);
  const onnx::OpSchema* dialect = FindSchema(node.op, kDialectOpset);
  if (!target || !dialect) return;
  std::erase_if(node.attributes, [&](const Attribute& attribute) {
    return !target->attributes().contains(attribute.name) && IsDefault(attribute, *dialect);
  });
}

std::optional<std::string> SchemaViolation(const Node& node, int opset) {
  const onnx::OpSchema* schema = FindSchema(node.op, opset);
  if (!schema) return "does not exist";
  for (const Attribute& attribute : node.attributes) {
    if (!schema->attributes().contains(attribute.name)) return Format("has no attribute {}", attribute.name);
  }
  if (auto violation = OperandViolation(node.inputs(), schema->inputs())) return violation;
  return OperandViolation(node.outputs(), schema->outputs());
}

}  // namespace p2o
