#pragma once

// What a file of lowerings includes.

#include <algorithm>
#include <array>
#include <span>
#include <string_view>

#include "engine/ops/op.h"

namespace p2o {

// Emits the nodes for one operator, and returns its results in PIR's order. It may leave out results, or give
// null for them: the operator is then refused if one of those is used.
//
// ONNX runtimes have no complex numbers, so a complex variable is a real tensor with a last axis of 2. An
// operator with such an operand or result is looked up as "complex.NAME", so that no other lowering meets
// one.
struct Lowering {
  std::string_view name;
  Values (*lower)(const Op&, Builder&);
};

using Lowerings = std::span<const Lowering>;
using Family = Lowerings (*)();

// The name of an ONNX operator as a template argument, so that a family of like operators is a table.
template <size_t N>
struct OnnxOp {
  constexpr OnnxOp(const char (&name)[N]) { std::ranges::copy(name, letters.begin()); }  // NOLINT
  constexpr std::string_view name() const { return {letters.data(), N - 1}; }
  std::array<char, N> letters{};
};

template <OnnxOp Onnx>
Values Unary(const Op& op, Builder& b) {
  return b.Emit(Onnx.name(), {op.Input("x")});
}

}  // namespace p2o
