#include "engine/ops/op.h"

#include <algorithm>
#include <utility>

#include "engine/ops/inert_attributes.h"
#include "engine/ops/scope.h"

namespace p2o {
namespace {

Error Missing(std::string_view name) { return MalformedGraph(Format("its argument {} is missing", name)); }

Error WrongKind(std::string_view name, std::string_view wanted) {
  return MalformedGraph(Format("its argument {} is not {}", name, wanted));
}

Tensor ToTensor(const paddle::Attribute& attribute, DType dtype) {
  const paddle::AttributeValue& value = attribute.value;
  if (const auto* one = std::get_if<int64_t>(&value)) return Tensor::FromInts(dtype, {1}, {one, 1});
  if (const auto* one = std::get_if<double>(&value)) return Tensor::FromReals(dtype, {1}, {one, 1});
  if (const auto* list = std::get_if<std::vector<int64_t>>(&value))
    return Tensor::FromInts(dtype, {std::ssize(*list)}, *list);
  if (const auto* list = std::get_if<std::vector<double>>(&value))
    return Tensor::FromReals(dtype, {std::ssize(*list)}, *list);
  throw Unsupported(Format("its argument {} is not a real number or a list of them", attribute.name));
}

template <typename T>
T Only(const std::vector<T>& values, std::string_view name) {
  if (values.size() != 1) throw WrongKind(name, "a single value");
  return values.front();
}

// FlatResults(operation)[index], without the cost of a long list.
std::optional<paddle::VariableId> ResultAt(const paddle::Operation& operation, size_t index) {
  for (const paddle::Port& port : operation.outputs) {
    const size_t places = std::max<size_t>(port.variables.size(), 1);
    if (index < places) return port.variables.empty() ? std::nullopt : std::optional(port.variables[index]);
    index -= places;
  }
  return std::nullopt;
}

}  // namespace

Op::Op(const paddle::Operation& operation, Scope& scope)
    : operation_(operation),
      scope_(scope),
      port_is_read_(operation.inputs.size()),
      attribute_is_read_(operation.attributes.size()) {}

bool Op::Has(std::string_view name) const { return IsTensor(name) || operation_.FindAttribute(name); }

bool Op::IsTensor(std::string_view name) const { return operation_.FindInput(name) != nullptr; }

bool Op::IsComplex(std::string_view name) const {
  const paddle::Port* port = operation_.FindInput(name);
  return port && p2o::IsComplex(scope_.variable(port->variables.front()).dtype);
}

const LoweringOptions& Op::options() const { return scope_.options(); }

const paddle::Port* Op::ReadPort(std::string_view name) const {
  const paddle::Port* port = operation_.FindInput(name);
  if (!port) return nullptr;
  port_is_read_[port - operation_.inputs.data()] = true;
  ReadAttribute(name);  // A filled port overrides the attribute of its name.
  return port;
}

const paddle::Attribute* Op::ReadAttribute(std::string_view name) const {
  const paddle::Attribute* attribute = operation_.FindAttribute(name);
  if (attribute) attribute_is_read_[attribute - operation_.attributes.data()] = true;
  return attribute;
}

Value* Op::Input(std::string_view name) const {
  if (!IsTensor(name)) throw Missing(name);
  return Only<Value*>(Inputs(name), name);
}

Value* Op::OptionalInput(std::string_view name) const { return IsTensor(name) ? Input(name) : nullptr; }

Values Op::Inputs(std::string_view name) const {
  Values values;
  if (const paddle::Port* port = ReadPort(name)) {
    for (const paddle::VariableId id : port->variables) values.push_back(scope_.Require(id));
  }
  if (std::ranges::any_of(values, [](const Value* value) { return value->type.is_sequence; }))
    throw Unsupported(Format("a tensor array as its {} is not supported", name));
  return values;
}

Values Op::InputsOrNull(std::string_view name) const {
  const paddle::Port* port = ReadPort(name);
  return port ? scope_.Find(port->variables) : Values();
}

Tensor Op::Known(std::string_view name, DType dtype) const {
  if (!IsTensor(name)) {
    const paddle::Attribute* attribute = ReadAttribute(name);
    if (!attribute) throw Missing(name);
    return ToTensor(*attribute, dtype);
  }
  const Value* value = Vector(name, dtype);
  if (!value->constant)
    throw Unsupported(Format("its argument {} is computed at run time, and must be constant", name));
  return *value->constant;
}

int64_t Op::Int(std::string_view name, std::optional<int64_t> fallback) const {
  return fallback && !Has(name) ? *fallback : Only(Known(name, DType::kInt64).Ints(), name);
}

double Op::Float(std::string_view name, std::optional<double> fallback) const {
  return fallback && !Has(name) ? *fallback : Only(Known(name, DType::kFloat64).Reals(), name);
}

bool Op::Bool(std::string_view name, std::optional<bool> fallback) const { return Int(name, fallback) != 0; }

std::string Op::String(std::string_view name) const {
  const paddle::Attribute* attribute = ReadAttribute(name);
  if (!attribute) throw Missing(name);
  if (const auto* text = std::get_if<std::string>(&attribute->value)) return *text;
  throw WrongKind(name, "a string");
}

std::string_view Op::Choice(std::string_view name, std::initializer_list<std::string_view> choices) const {
  if (!Has(name)) return *choices.begin();
  const std::string text = String(name);
  const auto* found = std::ranges::find(choices, text);
  if (found == choices.end()) throw Unsupported(Format("{} = {} is not supported", name, Quoted(text)));
  return *found;
}

std::vector<int64_t> Op::Ints(std::string_view name) const {
  return Has(name) ? Known(name, DType::kInt64).Ints() : std::vector<int64_t>();
}

std::vector<double> Op::Floats(std::string_view name) const {
  return Has(name) ? Known(name, DType::kFloat64).Reals() : std::vector<double>();
}

std::vector<std::string> Op::Strings(std::string_view name) const {
  const paddle::Attribute* attribute = ReadAttribute(name);
  if (!attribute || attribute->value == paddle::AttributeValue(std::vector<int64_t>())) return {};
  if (const auto* texts = std::get_if<std::vector<std::string>>(&attribute->value)) return *texts;
  throw WrongKind(name, "a list of strings");
}

DType Op::Dtype(std::string_view name, DType fallback) const {
  const int64_t code = Int(name, -1);
  const DType dtype = code == -1 ? fallback : paddle::DTypeFromCode(code);
  if (dtype == DType::kUndefined) throw Unsupported(Format("its {} is not a supported element type", name));
  return dtype;
}

Value* Op::Scalar(std::string_view name, DType dtype) const {
  if (!Has(name)) throw Missing(name);
  Builder& b = scope_.builder();
  // Paddle holds the 1 of `x - 1` as the float -1, and wraps it into a narrow integer.
  if (IsInteger(dtype) && ByteSize(dtype) < 4) return b.Cast(Scalar(name, DType::kInt64), dtype);
  return b.AsScalar(IsTensor(name) ? b.Cast(Input(name), dtype) : Vector(name, dtype));
}

Value* Op::Vector(std::string_view name, DType dtype) const {
  Builder& b = scope_.builder();
  if (!Has(name)) return b.Reals({}, dtype);
  if (!IsTensor(name)) return b.Constant(Known(name, dtype));
  Values parts = Inputs(name);
  for (Value*& part : parts) part = b.AsVector(b.Cast(part, dtype));
  return b.Concat(parts);
}

void Op::Ignore(std::initializer_list<std::string_view> names) const {
  for (const std::string_view name : names) {
    if (!ReadPort(name)) ReadAttribute(name);
  }
}

size_t Op::result_count() const { return FlatResults(operation_).size(); }

size_t Op::ResultListSize(size_t port) const {
  return port < operation_.outputs.size() ? operation_.outputs[port].variables.size() : 0;
}

bool Op::IsResultUsed(size_t index) const {
  const auto result = ResultAt(operation_, index);
  return result && scope_.variable(*result).is_used;
}

Type Op::DeclaredType(size_t index) const {
  const auto result = ResultAt(operation_, index);
  return result ? scope_.DeclaredType(*result) : Type();
}

Values Op::LowerBlock(size_t index, const Values& arguments) const {
  return scope_.LowerBlock(operation_.blocks.at(index), arguments);
}

void Op::Warn(Reason reason, std::string message, std::string remedy) const {
  const Builder& b = scope_.builder();
  b.model().Warn(b.origin(), reason, std::move(message), std::move(remedy));
}

std::vector<std::string> Op::Unread() const {
  std::vector<std::string> unread;
  for (size_t i = 0; i < operation_.inputs.size(); ++i) {
    const paddle::Port& port = operation_.inputs[i];
    if (!port_is_read_[i] && !port.variables.empty()) unread.push_back("input " + Printable(port.name));
  }
  for (size_t i = 0; i < operation_.attributes.size(); ++i) {
    const paddle::Attribute& attribute = operation_.attributes[i];
    if (attribute_is_read_[i] || attribute.is_default || IsInertAttribute(attribute.name)) continue;
    unread.push_back("attribute " + Printable(attribute.name));
  }
  return unread;
}

}  // namespace p2o
