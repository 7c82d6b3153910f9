#include "engine/graph/symbols.h"

#include <algorithm>
#include <iterator>

#include "engine/base/checked_math.h"

namespace p2o {
namespace {

// Keeps each step's cost constant, however long a chain of arithmetic is.
constexpr size_t kLongestFormula = 12;

int64_t Key(Dim length) { return length.is_symbol() ? -1 - length.value() : length.value(); }

int64_t FloorDivide(int64_t a, int64_t b) { return a / b - (a % b < 0 ? 1 : 0); }

}  // namespace

Symbols::Symbols() = default;
Symbols::Symbols(const Symbols&) = default;
Symbols& Symbols::operator=(const Symbols&) = default;
Symbols::~Symbols() = default;

Dim Symbols::Named(const std::string& name) {
  Formula formula = {'n'};
  formula.append_range(name);
  const auto [entry, is_new] = symbols_.try_emplace(formula, next_);
  if (is_new) names_[next_++] = name;
  return Dim::Symbol(entry->second);
}

std::string_view Symbols::NameOf(Dim symbol) const {
  const auto found = symbol.is_symbol() ? names_.find(symbol.value()) : names_.end();
  return found == names_.end() ? std::string_view() : found->second;
}

Shape Symbols::FromDeclared(std::span<const int64_t> dims) {
  Shape shape;
  for (const int64_t dim : dims) shape.push_back(dim < 0 ? Fresh() : Dim(dim));
  return shape;
}

Dim Symbols::Add(Dim a, Dim b) {
  if (a.is_number() && b.is_number()) return CheckedAdd(a.value(), b.value());
  if (a == 0) return b;
  if (b == 0) return a;
  if (!a.is_length() || !b.is_length()) return {};
  return Derive({'+', std::min(Key(a), Key(b)), std::max(Key(a), Key(b))});
}

Dim Symbols::Mul(Dim a, Dim b) {
  if (a.is_number() && b.is_number()) return CheckedMul(a.value(), b.value());
  if (a == 0 || b == 0) return 0;
  if (a == 1) return b;
  if (b == 1) return a;
  if (!a.is_length() || !b.is_length()) return {};
  std::vector<int64_t> factors = Factors(a);
  const std::vector<int64_t> others = Factors(b);
  if (__builtin_mul_overflow(factors.front(), others.front(), factors.data())) return {};
  factors.append_range(std::span(others).subspan(1));
  return FromFactors(std::move(factors));
}

Dim Symbols::ExactQuotient(Dim a, Dim b) {
  if (!a.is_length() || !b.is_length() || b == 0) return {};
  const std::vector<int64_t> above = Factors(a);
  const std::vector<int64_t> below = Factors(b);
  const auto symbols = [](const std::vector<int64_t>& factors) { return std::span(factors).subspan(1); };
  if (above.front() % below.front() != 0 || !std::ranges::includes(symbols(above), symbols(below))) return {};
  std::vector<int64_t> factors = {above.front() / below.front()};
  std::ranges::set_difference(symbols(above), symbols(below), std::back_inserter(factors));
  return FromFactors(std::move(factors));
}

Dim Symbols::Scaled(Dim a, int64_t offset, int64_t divisor) {
  if (a.is_number()) return FloorDivide(CheckedAdd(a.value(), offset), divisor);
  if (!a.is_symbol()) return {};
  if (FloorDivide(offset, divisor) == 0) {
    if (const Dim exact = ExactQuotient(a, divisor); !exact.is_unknown()) return exact;
  }
  return Derive({'/', a.value(), offset, divisor});
}

Dim Symbols::Broadcast(Dim a, Dim b) {
  if (a == b || b == 1) return a;
  if (a == 1 || b.is_number()) return b;
  if (a.is_number()) return a;
  if (a.is_unknown() || b.is_unknown()) return {};
  // Broadcasting is associative and idempotent, so a result is the set of the lengths that went into it.
  Formula members;
  for (const Dim dim : {a, b}) {
    const std::span<const int64_t> inner = Operands(dim, 'b');
    members.append_range(inner);
    if (inner.empty()) members.push_back(dim.value());
  }
  std::ranges::sort(members);
  members.erase(std::ranges::unique(members).begin(), members.end());
  members.insert(members.begin(), 'b');
  return Derive(members);
}

Type Symbols::Join(const Type& a, const Type& b) {
  Type joined = a;
  if (!a.shape || !b.shape || a.shape->size() != b.shape->size()) {
    joined.shape.reset();
    return joined;
  }
  for (size_t i = 0; i < a.shape->size(); ++i) {
    if ((*a.shape)[i] != (*b.shape)[i]) (*joined.shape)[i] = Fresh();
  }
  return joined;
}

Dim Symbols::Derive(const Formula& formula) {
  if (formula.size() > kLongestFormula) return Fresh();
  const auto [entry, is_new] = symbols_.try_emplace(formula, next_);
  if (is_new) formulas_[next_++] = formula;
  return Dim::Symbol(entry->second);
}

std::span<const int64_t> Symbols::Operands(Dim dim, char operation) const {
  const auto found = dim.is_symbol() ? formulas_.find(dim.value()) : formulas_.end();
  if (found == formulas_.end() || found->second.front() != operation) return {};
  return std::span(found->second).subspan(1);
}

std::vector<int64_t> Symbols::Factors(Dim dim) const {
  if (dim.is_number()) return {dim.value()};
  const std::span<const int64_t> factors = Operands(dim, '*');
  if (factors.empty()) return {1, dim.value()};
  return {factors.begin(), factors.end()};
}

Dim Symbols::FromFactors(std::vector<int64_t> factors) {
  if (factors.size() == 1) return factors.front();
  if (factors.size() == 2 && factors.front() == 1) return Dim::Symbol(factors.back());
  std::sort(factors.begin() + 1, factors.end());
  factors.insert(factors.begin(), '*');
  return Derive(factors);
}

}  // namespace p2o
