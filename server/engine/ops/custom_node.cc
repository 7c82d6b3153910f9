#include "engine/ops/custom_node.h"

#include <algorithm>
#include <array>

#include "engine/base/valid_utf8.h"

namespace p2o {
namespace {

// Paddle puts these on every operator. They are not the operator's own.
constexpr auto kBookkeeping = std::to_array<std::string_view>({
    "op_device",
    "op_namescope",
    "op_role",
    "op_role_var",
    "place",
    "struct_name",
    "with_quant_attr",
});

bool HoldsOnlyUtf8(const paddle::Attribute& attribute) {
  const auto* text = std::get_if<std::string>(&attribute.value);
  const auto* texts = std::get_if<std::vector<std::string>>(&attribute.value);
  return IsUtf8(attribute.name) && (!text || IsUtf8(*text)) &&
         (!texts || std::ranges::all_of(*texts, IsUtf8));
}

Attribute ToOnnx(const paddle::Attribute& attribute) {
  const auto& [name, value, is_default] = attribute;
  // Unlike a tensor's name, this text means something to the operator, and so cannot be escaped.
  if (!HoldsOnlyUtf8(attribute))
    throw Unsupported(Format("its attribute {} is not UTF-8, as ONNX demands", Printable(name)));
  if (const auto* integer = std::get_if<int64_t>(&value)) return {name, *integer};
  if (const auto* real = std::get_if<double>(&value)) return {name, *real};
  if (const auto* text = std::get_if<std::string>(&value)) return {name, *text};
  if (const auto* integers = std::get_if<std::vector<int64_t>>(&value)) return {name, *integers};
  if (const auto* texts = std::get_if<std::vector<std::string>>(&value)) return {name, *texts};
  if (const auto* reals = std::get_if<std::vector<double>>(&value))
    return {name, std::vector<float>(reals->begin(), reals->end())};
  throw Unsupported(Format("its attribute {} is of a kind that ONNX lacks", Printable(name)));
}

Type ResultType(paddle::VariableId id, Scope& scope) {
  const paddle::Variable& declared = scope.variable(id);
  Type type = scope.DeclaredType(id);
  if (type.dtype == DType::kUndefined || IsComplex(type.dtype) || !type.shape)
    throw Unsupported(Format("its result {} is not declared as a real tensor", Quoted(declared.name)));
  // For a LoD tensor, Paddle may declare the most rows that it can have.
  if (declared.lod_level > 0 && !type.shape->empty())
    type.shape->front() = scope.builder().model().symbols().Fresh();
  return type;
}

}  // namespace

Values LowerAsCustomNode(const paddle::Operation& operation, const CustomNode& node, Scope& scope) {
  Values inputs;
  for (const paddle::Port& port : operation.inputs) {
    if (port.variables.empty()) inputs.push_back(nullptr);
    for (const paddle::VariableId id : port.variables) inputs.push_back(scope.Require(id));
  }
  Attributes attributes;
  for (const paddle::Attribute& attribute : operation.attributes) {
    if (!std::ranges::contains(kBookkeeping, attribute.name)) attributes.push_back(ToOnnx(attribute));
  }
  const auto results = FlatResults(operation);
  std::vector<Type> types;
  for (const auto& id : results) {
    if (id) types.push_back(ResultType(*id, scope));
  }
  const Values present =
      scope.builder().EmitForeign(node.domain, node.name, inputs, std::move(attributes), types);
  Values values;
  auto next = present.begin();
  for (const auto& id : results) values.push_back(id ? *next++ : nullptr);
  return values;
}

}  // namespace p2o
