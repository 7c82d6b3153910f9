#include "engine/passes/polynomial.h"

#include "engine/passes/rewriting.h"

namespace p2o {

bool AreNear(const std::optional<Polynomial>& actual, const Polynomial& expected) {
  return actual && std::ranges::equal(*actual, expected, [](double a, double b) { return IsNear(a, b); });
}

std::optional<Polynomial> Product(const Polynomial& a, const Polynomial& b) {
  Polynomial product{};
  for (size_t i = 0; i < a.size(); ++i) {
    for (size_t j = 0; j < b.size(); ++j) {
      if (a[i] == 0 || b[j] == 0) continue;
      if (i + j >= product.size()) return std::nullopt;
      product.at(i + j) += a[i] * b[j];
    }
  }
  return product;
}

std::optional<Polynomial> PolynomialIn(const Value* x, const Value* value, int depth) {
  if (value == x) return Polynomial{0, 1};
  if (const auto number = value->AsReal()) return Polynomial{*number};
  const Node* node = value->producer();
  if (!node || node->inputs().size() != 2 || !Has(*node, Trait::kElementwise) || depth == 0)
    return std::nullopt;
  std::optional<Polynomial> a = PolynomialIn(x, node->input(0), depth - 1);
  const std::optional<Polynomial> b = a ? PolynomialIn(x, node->input(1), depth - 1) : std::nullopt;
  if (!b) return std::nullopt;
  if (node->op == "Mul") return Product(*a, *b);
  if (node->op == "Add" || node->op == "Sub") {
    for (size_t i = 0; i < a->size(); ++i) (*a)[i] += node->op == "Add" ? (*b)[i] : -(*b)[i];
    return a;
  }
  const std::optional<double> number = node->input(1)->AsReal();
  if (node->op == "Div" && number) return Product(*a, {1 / *number});
  if (node->op != "Pow" || (number != 2 && number != 3)) return std::nullopt;
  const std::optional<Polynomial> square = Product(*a, *a);
  return number == 2 || !square ? square : Product(*square, *a);
}

}  // namespace p2o
