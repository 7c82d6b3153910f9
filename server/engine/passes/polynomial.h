#pragma once

// People order the terms of a formula in many ways, so its arithmetic is compared by what it computes.

#include <array>
#include <optional>

#include "engine/graph/value.h"

namespace p2o {

// The most nodes in a row that a formula is followed through.
inline constexpr int kDeepestFormula = 6;

// The coefficients of 1, x, x^2 and x^3.
using Polynomial = std::array<double, 4>;

// `value` as a function of `x`, if it is such a polynomial.
std::optional<Polynomial> PolynomialIn(const Value* x, const Value* value, int depth = kDeepestFormula);

// Unset if its degree is too high.
std::optional<Polynomial> Product(const Polynomial& a, const Polynomial& b);

// To within the digits that people type.
bool AreNear(const std::optional<Polynomial>& actual, const Polynomial& expected);

}  // namespace p2o
