#include <limits>

#include "engine/ops/math/elementary.h"
#include "engine/ops/math/families.h"
#include "engine/ops/math/lines.h"
#include "engine/ops/random/noise.h"
#include "engine/ops/reshaping.h"

namespace p2o {
namespace {

Values Softmax(const Op& op, Builder& b) {
  op.Choice("data_format", {"AnyLayout", "NCHW"});  // For another, Paddle first moves the channels.
  return AlongAxis(b, op.Input("x"), op.Int("axis"),
                   [&](Value* x, int64_t axis) { return b.Emit("Softmax", {x}, {{"axis", axis}}); });
}

Values MaskedSoftmax(const Op& op, Builder& b) {
  return b.Emit("Softmax", {b.Add(op.Input("x"), op.Input("mask"))}, {{"axis", -1}});
}

// Each row sees the columns up to its own.
Values CausalSoftmax(const Op& op, Builder& b) {
  Value* x = op.Input(op.IsTensor("X") ? "X" : "x");  // Here it is PIR that has the capital.
  Value* is_later = b.Greater(DiagonalNumbers(b, b.Length(x, -2), b.Length(x, -1)), 0);
  return b.Emit("Softmax", {b.Where(is_later, -std::numeric_limits<double>::infinity(), x)}, {{"axis", -1}});
}

// Paddle lets no logit lie more than 64 below the largest. That is invisible in a probability, but not in its
// logarithm.
Value* LogProbabilities(Builder& b, Value* x, int64_t axis) {
  Value* shifted = b.Sub(x, b.Reduce("ReduceMax", x, {axis}, true));
  return b.Emit("LogSoftmax", {b.Clip(shifted, -64, 0)}, {{"axis", axis}});
}

Values LogSoftmax(const Op& op, Builder& b) {
  return AlongAxis(b, op.Input("x"), op.Int("axis"),
                   [&](Value* x, int64_t axis) { return LogProbabilities(b, x, axis); });
}

Values GumbelSoftmax(const Op& op, Builder& b) {
  const double temperature = op.Float("temperature");
  const char* choose = op.Bool("hard") ? "Hardmax" : "Softmax";
  return AlongAxis(b, op.Input("x"), op.Int("axis"), [&](Value* logits, int64_t axis) {
    return InWideFloat(b, logits, [&](Value* x) {
      // Rounding may reach the upper bound, and 1 would give infinite noise.
      Value* uniform = b.Add(b.Mul(Noise(op, b).Uniform(b.ShapeOf(x), x->dtype()), 1 - 0x1p-23 - 1e-5), 1e-5);
      Value* noisy = b.Sub(x, b.Emit("Log", {b.Neg(b.Emit("Log", {uniform}))}));
      return b.Emit(choose, {b.Div(noisy, temperature)}, {{"axis", axis}});
    });
  });
}

Values CrossEntropyWithSoftmax(const Op& op, Builder& b) {
  op.Ignore({"numeric_stable_mode"});  // The CPU always computes in the stable way.
  Value* x = op.Input("input");
  Value* label = op.Input("label");
  const int64_t axis = x->Axis(op.Int("axis"));
  const int64_t ignored = op.Int("ignore_index");
  const bool are_logits = op.Bool("use_softmax");
  Value* probabilities = are_logits ? b.Emit("Softmax", {x}, {{"axis", axis}}) : x;
  Value* logs = are_logits ? LogProbabilities(b, x, axis) : b.Clip(b.Emit("Log", {x}), -1e20, 1e20);
  if (op.Bool("soft_label"))
    return {probabilities, b.Neg(b.Reduce("ReduceSum", b.Mul(label, logs), {axis}, true))};
  label = b.Cast(label, DType::kInt64);
  Value* is_ignored = b.Equal(label, ignored);
  Value* chosen = b.Emit("GatherElements", {logs, b.Where(is_ignored, 0, label)}, {{"axis", axis}});
  return {probabilities, b.Where(is_ignored, 0, b.Neg(chosen))};
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"cross_entropy_with_softmax", CrossEntropyWithSoftmax},
    {"fused_softmax_mask", MaskedSoftmax},
    {"fused_softmax_mask_upper_triangle", CausalSoftmax},
    {"gumbel_softmax", GumbelSoftmax},
    {"log_softmax", LogSoftmax},
    {"softmax", Softmax},
});

}  // namespace

Lowerings SoftmaxLowerings() { return kLowerings; }

}  // namespace p2o
