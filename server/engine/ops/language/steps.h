#pragma once

// The steps that fused operators are made of. Any parameter but a weight may be null.

#include <string_view>

#include "engine/ops/op.h"

namespace p2o {

// The operand `name`, which must have this rank.
Value* InputOfRank(const Op& op, std::string_view name, int64_t rank);

// x @ weight + bias, in the weight's type.
Value* Projected(Builder& b, Value* x, Value* weight, Value* bias);
// Adds a bias of any shape and type along the last axis.
Value* Biased(Builder& b, Value* x, Value* bias);
// "relu", "gelu", "geglu" or "swiglu". The last two multiply the activated first half by the second.
Value* Activated(Builder& b, Value* x, std::string_view activation);

struct Norm {
  Value* scale = nullptr;
  Value* bias = nullptr;
  double epsilon = 0;
  int64_t axis = -1;  // The first that it covers.
};

// Their results have at least single precision.
Value* LayerNormalized(Builder& b, Value* x, const Norm& norm);
Value* RmsNormalized(Builder& b, Value* x, const Norm& norm);

// The dropout rate `name`. Refuses one that would drop anything at random.
double DropoutRate(const Op& op, std::string_view name);
// The factor that remains of a dropout at inference.
double DropoutFactor(const Op& op, std::string_view rate, std::string_view mode);

// An int32 product of quantized operands as reals, by the operand `scales`. Any other `x` stays as it is.
Value* Dequantized(const Op& op, Builder& b, Value* x, std::string_view scales);
// (x + shift) * smooth, which readies `x` for quantizing.
Value* Smoothed(Builder& b, Value* x, Value* shift, Value* smooth);
// int8 if the attribute `scale` is positive, and otherwise `dtype`.
Value* QuantizedOr(const Op& op, Builder& b, Value* x, std::string_view scale, DType dtype);

}  // namespace p2o
