#include "engine/ops/spectral/by_parts.h"

#include <algorithm>
#include <array>
#include <map>
#include <ranges>

#include "engine/ops/spectral/complex_parts.h"

namespace p2o {
namespace {

enum class Algebra : uint8_t {
  kCarries,  // It passes values on without looking at them.
  kLinear,   // Each part of the result comes from the same part of the terms.
  kProduct,  // It is linear in each of two terms.
};

struct Rule {
  std::string_view types;
  Algebra algebra;
  std::string_view terms;  // The arguments that may be complex.
};

constexpr auto kRules = std::to_array<Rule>({
    {"assign if while", Algebra::kCarries},
    {"cast concat cumsum diagonal expand flip frame gather gather_nd index_select isinf isnan "
     "masked_select mean overlap_add reshape roll split squeeze stack strided_slice sum tile "
     "trace transpose tril triu unsqueeze unstack",
     Algebra::kLinear, "x"},
    {"shape shape64 slice unbind", Algebra::kLinear, "input"},
    {"add not_equal subtract where", Algebra::kLinear, "x y"},
    {"assign_value full full_like full_with_tensor set_value set_value_with_tensor", Algebra::kLinear,
     "x value values"},
    {"pad pad3d", Algebra::kLinear, "x pad_value"},
    {"scale", Algebra::kLinear, "x bias"},
    {"dot einsum kron matmul", Algebra::kProduct, "x y"},
});

bool Lists(std::string_view words, std::string_view word) {
  return std::ranges::contains(std::views::split(words, ' '), word,
                               [](auto letters) { return std::string_view(letters); });
}

const Rule* FindRule(std::string_view type) {
  const auto* found = std::ranges::find_if(kRules, [&](const Rule& rule) { return Lists(rule.types, type); });
  return found == kRules.end() ? nullptr : found;
}

// Gives variables other values while it lives.
class Substitution {
 public:
  explicit Substitution(Scope& scope) : scope_(scope) {}
  Substitution(const Substitution&) = delete;
  Substitution& operator=(const Substitution&) = delete;
  ~Substitution() {
    for (const auto& [id, value] : originals_) scope_.Bind(id, value);
  }

  void Bind(paddle::VariableId id, Value* value) {
    originals_.emplace(id, scope_.Require(id));
    scope_.Bind(id, value);
  }

 private:
  Scope& scope_;
  std::map<paddle::VariableId, Value*> originals_;
};

// The operation with its attributes as one part sees them. The reader names the imaginary part of a complex
// attribute NAME.imag.
paddle::Operation ForPart(paddle::Operation operation, std::string_view terms, bool imaginary) {
  for (const auto word : std::views::split(terms, ' ')) {
    const std::string name(word.begin(), word.end());
    paddle::AttributeValue imag = operation.Take(name + ".imag");
    const paddle::Attribute* real = operation.FindAttribute(name);
    if (!imaginary || !real) continue;
    if (imag == paddle::AttributeValue()) {
      imag = 0.0;
      if (const auto* list = std::get_if<std::vector<double>>(&real->value))
        imag = std::vector<double>(list->size());
      if (const auto* list = std::get_if<std::vector<int64_t>>(&real->value))
        imag = std::vector<int64_t>(list->size());
    }
    operation.Set(name, std::move(imag));
  }
  for (paddle::Attribute& attribute : operation.attributes) {
    auto* code = std::get_if<int64_t>(&attribute.value);
    if (code && attribute.name.ends_with("dtype") && IsComplex(paddle::DTypeFromCode(*code)))
      *code = paddle::CodeOf(PartType(paddle::DTypeFromCode(*code)));
  }
  return operation;
}

// The parts of each term. A variable may be listed twice.
std::vector<std::pair<paddle::VariableId, ComplexParts>> SplitTerms(const paddle::Operation& operation,
                                                                    const Rule& rule, Scope& scope) {
  Builder& b = scope.builder();
  std::vector<std::pair<paddle::VariableId, ComplexParts>> terms;
  for (const paddle::Port& port : operation.inputs) {
    for (const paddle::VariableId id : port.variables) {
      Value* value = scope.Require(id);
      const bool is_term = Lists(rule.terms, port.name);
      if (IsComplex(scope.variable(id).dtype)) {
        if (!is_term) throw Unsupported(Format("a complex {} is not supported", Printable(port.name)));
        terms.emplace_back(id, SplitComplex(b, value));
      } else if (is_term && rule.algebra == Algebra::kLinear) {
        terms.emplace_back(id, ComplexParts{value, b.Full(b.ShapeOf(value), 0, value->dtype())});
      }
    }
  }
  return terms;
}

}  // namespace

bool WorksByParts(std::string_view type) { return FindRule(type) != nullptr; }

Values LowerByParts(const paddle::Operation& operation, Scope& scope,
                    const std::function<Values(const paddle::Operation&)>& lower_real) {
  const Rule& rule = *FindRule(operation.type);
  if (rule.algebra == Algebra::kCarries) return lower_real(operation);
  Builder& b = scope.builder();
  const auto terms = SplitTerms(operation, rule, scope);
  const auto run = [&](bool imaginary, const auto& choose) {
    Substitution substitution(scope);
    for (const auto& [id, parts] : terms) substitution.Bind(id, std::invoke(choose, parts));
    return lower_real(ForPart(operation, rule.terms, imaginary));
  };
  Values results = run(false, &ComplexParts::real);
  const Values imaginary = run(true, &ComplexParts::imag);
  if (rule.algebra == Algebra::kProduct && terms.size() > 1) {
    // Gauss's form needs no mixed products, so one variable may be both factors.
    Value* sums = run(false, [&](const ComplexParts& parts) { return b.Add(parts.real, parts.imag); }).at(0);
    return JoinComplex(b, {b.Sub(results[0], imaginary[0]), b.Sub(b.Sub(sums, results[0]), imaginary[0])});
  }
  for (auto [id, result, imag] : std::views::zip(FlatResults(operation), results, imaginary)) {
    if (!id || !result) continue;
    if (IsComplex(scope.variable(*id).dtype)) {
      // The axis of parts needs a rank to go after. Where inference loses it, the file has it.
      if (const auto declared = scope.DeclaredType(*id).shape; declared && !result->type.shape) {
        result->type.shape = b.model().symbols().FromDeclared(std::vector<int64_t>(declared->size(), -1));
        imag->type.shape = result->type.shape;
      }
      result = JoinComplex(b, {result, imag});
    } else if (result->dtype() == DType::kBool) {
      result = b.Or(result, imag);  // Each such test holds if it holds for either part.
    }
  }
  return results;
}

}  // namespace p2o
