#include "engine/ops/quantization/arguments.h"

#include "engine/ops/quantization/composites.h"

namespace p2o {

float LevelsOf(int64_t bits) {
  if (bits < 2 || bits > 16) throw Unsupported(Format("{} bits are not supported, but only 2 to 16", bits));
  return static_cast<float>((1 << (bits - 1)) - 1);
}

float ReadLinearLevels(const Op& op) {
  // Paddle's kernels have no zero point, and the lower bound follows from the upper one. The rest is
  // training's.
  op.Ignore({"zero_point", "qmin", "in_accum", "in_state", "moving_rate"});
  const int64_t bits = op.Int("bit_length");
  if (!op.Has("qmax")) return LevelsOf(bits);
  const int64_t levels = op.Int("qmax");
  if (levels < 1) throw MalformedGraph(Format("its qmax is {}", levels));
  return static_cast<float>(levels);
}

std::optional<int64_t> ReadAxis(const Op& op) {
  const int64_t axis = op.Int("quant_axis");
  return axis < 0 ? std::nullopt : std::optional(axis);
}

Value* Observed(Value* x, const Value* range) {
  if (const std::optional<double> number = range ? range->AsReal() : std::nullopt) NoteRange(x, *number);
  return x;
}

}  // namespace p2o
