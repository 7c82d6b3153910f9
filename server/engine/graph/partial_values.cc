#include "engine/graph/partial_values.h"

#include <algorithm>

#include "engine/graph/rearrangement.h"

namespace p2o {
namespace {

using Elements = std::vector<Dim>;

bool IsSmall(const Value* value) { return value->fixed_size().value_or(INT64_MAX) <= kMaxTrackedElements; }

Elements ElementsOf(const Value* value) {
  if (value->elements) return *value->elements;
  if (value->dtype() != DType::kBool || !value->constant) return Elements(*value->fixed_size());
  const std::vector<int64_t> flags = value->constant->Ints();
  return {flags.begin(), flags.end()};
}

Elements Pick(const Elements& from, const std::vector<int64_t>& indices) {
  Elements picked;
  for (const int64_t index : indices) picked.push_back(from.at(index));
  return picked;
}

Elements Spread(const Node& node, size_t slot) {
  const Value* input = node.input(slot);
  return Pick(ElementsOf(input), BroadcastIndices(*input->fixed_shape(), *node.output()->fixed_shape()));
}

// Numbers are followed only where no type can overflow.
bool IsModest(Dim dim) { return dim.is_number() && dim.value() >= INT32_MIN && dim.value() <= INT32_MAX; }
bool IsNegative(Dim dim) { return dim.is_number() && dim.value() < 0; }

Dim IsLess(Dim a, Dim b) {
  if (a.is_number() && b.is_number()) return a.value() < b.value();
  if (a == b || (a.is_symbol() && (IsNegative(b) || b == 0))) return 0;
  return IsNegative(a) && b.is_symbol() ? Dim(1) : Dim();
}

Dim Binary(std::string_view op, Dim a, Dim b, Symbols& symbols) {
  if (op == "Less") return IsLess(a, b);
  if (op == "Greater") return IsLess(b, a);
  if (op == "Equal") return a == b ? Dim(1) : IsLess(a, b) == 1 || IsLess(b, a) == 1 ? Dim(0) : Dim();
  if (op == "Max") return IsLess(a, b) == 0 ? a : IsLess(b, a) == 0 ? b : Dim();
  if (op == "Min") return IsLess(a, b) == 0 ? b : IsLess(b, a) == 0 ? a : Dim();
  if ((a.is_number() && !IsModest(a)) || (b.is_number() && !IsModest(b))) return {};
  if (op == "Add") return symbols.Add(a, b);
  if (op == "Mul") return symbols.Mul(a, b);
  const bool numbers = a.is_number() && b.is_number();
  if (op == "Sub") return a == b ? Dim(0) : b == 0 ? a : numbers ? Dim(a.value() - b.value()) : Dim();
  if (op == "Div" && a.is_symbol() && b.is_number() && b.value() > 0) return symbols.Scaled(a, 0, b.value());
  if (op == "Div") return b == 1 ? a : numbers && b != 0 ? Dim(a.value() / b.value()) : Dim();
  return {};
}

// True for one number that adds a positive one to a length.
bool IsPositiveSum(const Value* value) {
  const Node* sum = value->producer();
  if (!sum || !sum->Is("Add") || value->fixed_size() != 1 || !value->elements) return false;
  return value->elements->front().is_symbol() && std::ranges::any_of(sum->inputs(), [](const Value* term) {
           return IsLess(0, ElementsOf(term).front()) == 1;
         });
}

Dim Product(const Elements& factors, Symbols& symbols) {
  Dim product = 1;
  for (const Dim factor : factors) product = Binary("Mul", product, factor, symbols);
  return product;
}

std::optional<Elements> FromShape(const Node& node, Symbols& symbols) {
  const std::optional<Shape>& shape = node.input(0)->type.shape;
  if (!shape || !node.attributes.empty()) return std::nullopt;
  return node.op == "Shape" ? *shape : Elements{Product(*shape, symbols)};
}

std::optional<Elements> Compute(const Node& node, size_t result, Symbols& symbols) {
  if (node.op == "Shape" || node.op == "Size") return FromShape(node, symbols);
  const auto is_tracked = [](const Value* input) { return input && input->elements; };
  const auto is_small = [](const Value* input) { return !input || IsSmall(input); };
  if (std::ranges::none_of(node.inputs(), is_tracked) || !std::ranges::all_of(node.inputs(), is_small)) {
    return std::nullopt;
  }
  if (const Values moved = MovedOperands(node); !moved.empty()) {
    Elements all;
    for (const Value* operand : moved) all.append_range(ElementsOf(operand));
    return SourceIndices(node, result).transform([&](const auto& indices) { return Pick(all, indices); });
  }
  if (node.op == "Cast")
    return node.output()->dtype() == DType::kBool ? std::nullopt : node.input(0)->elements;
  if (node.op == "ReduceProd" && node.output()->fixed_size() == 1) {
    return Elements{Product(ElementsOf(node.input(0)), symbols)};
  }
  if (node.op == "Where") {
    Elements chosen = Spread(node, 0);
    const Elements a = Spread(node, 1);
    const Elements b = Spread(node, 2);
    for (size_t i = 0; i < chosen.size(); ++i) {
      chosen[i] = chosen[i] == 1 || a[i] == b[i] ? a[i] : chosen[i] == 0 ? b[i] : Dim();
    }
    return chosen;
  }
  const auto operators = {"Add", "Sub", "Mul", "Div", "Min", "Max", "Less", "Greater", "Equal"};
  if (node.inputs().size() != 2 || !std::ranges::contains(operators, node.op)) return std::nullopt;
  // Programs ask `sum(shape) > 0`.
  if (node.op == "Greater" && IsPositiveSum(node.input(0)) && ElementsOf(node.input(1)) == Elements{Dim(0)})
    return Elements{Dim(1)};
  Elements a = Spread(node, 0);
  const Elements b = Spread(node, 1);
  for (size_t i = 0; i < a.size(); ++i) a[i] = Binary(node.op, a[i], b[i], symbols);
  return a;
}

}  // namespace

std::optional<Elements> PartialElements(const Node& node, size_t result, Symbols& symbols) {
  const DType dtype = node.output(result)->dtype();
  if (dtype != DType::kInt64 && dtype != DType::kInt32 && dtype != DType::kBool) return std::nullopt;
  if (!IsSmall(node.output(result))) return std::nullopt;
  std::optional<Elements> elements = Compute(node, result, symbols);
  if (elements && dtype == DType::kInt32) {
    std::ranges::replace_if(*elements, [](Dim dim) { return dim.is_number() && !IsModest(dim); }, Dim());
  }
  return elements;
}

}  // namespace p2o
