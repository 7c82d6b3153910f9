#include "engine/paddle/program.h"

#include <algorithm>
#include <array>
#include <utility>

namespace p2o::paddle {
namespace {

using Code = std::pair<int64_t, DType>;

constexpr auto kCodes = std::to_array<Code>({
    {0, DType::kBool},
    {1, DType::kInt16},
    {2, DType::kInt32},
    {3, DType::kInt64},
    {4, DType::kFloat16},
    {5, DType::kFloat32},
    {6, DType::kFloat64},
    {20, DType::kUint8},
    {21, DType::kInt8},
    {22, DType::kBfloat16},
    {23, DType::kComplex64},
    {24, DType::kComplex128},
});

}  // namespace

AttributeValue ListOf(const std::vector<AttributeValue>& items) {
  std::vector<int64_t> integers;
  std::vector<double> reals;
  std::vector<std::string> texts;
  for (const AttributeValue& item : items) {
    if (const auto* integer = std::get_if<int64_t>(&item)) {
      integers.push_back(*integer);
      reals.push_back(static_cast<double>(*integer));
    }
    if (const auto* real = std::get_if<double>(&item)) reals.push_back(*real);
    if (const auto* text = std::get_if<std::string>(&item)) texts.push_back(*text);
  }
  if (integers.size() == items.size()) return integers;
  if (reals.size() == items.size()) return reals;
  if (texts.size() == items.size()) return texts;
  return {};
}

const Attribute* Operation::FindAttribute(std::string_view name) const {
  const auto found = std::ranges::find(attributes, name, &Attribute::name);
  return found == attributes.end() ? nullptr : &*found;
}

const Port* Operation::FindInput(std::string_view name) const {
  const auto found = std::ranges::find(inputs, name, &Port::name);
  return found == inputs.end() || found->variables.empty() ? nullptr : &*found;
}

void Operation::Set(std::string name, AttributeValue value) {
  Take(name);
  attributes.push_back({std::move(name), std::move(value)});
}

AttributeValue Operation::Take(std::string_view name) {
  const auto found = std::ranges::find(attributes, name, &Attribute::name);
  if (found == attributes.end()) return {};
  AttributeValue value = std::move(found->value);
  attributes.erase(found);
  return value;
}

VariableId Program::Declare(Variable variable) {
  variable.storage = static_cast<VariableId>(variables.size());
  return variables.emplace_back(std::move(variable)).storage;
}

VariableId Program::Overwrite(VariableId other) {
  variables.push_back(variables[other]);
  return static_cast<VariableId>(variables.size() - 1);
}

Operation Assignment(VariableId from, VariableId to) {
  return {.type = "assign", .inputs = {{"x", {from}}}, .outputs = {{"out", {to}}}};
}

DType DTypeFromCode(int64_t code) {
  const auto* found = std::ranges::find(kCodes, code, &Code::first);
  return found == kCodes.end() ? DType::kUndefined : found->second;
}

int64_t CodeOf(DType dtype) {
  const auto* found = std::ranges::find(kCodes, dtype, &Code::second);
  return found == kCodes.end() ? -1 : found->first;
}

}  // namespace p2o::paddle
