#include "engine/ops/quantization/arguments.h"
#include "engine/ops/quantization/channels.h"
#include "engine/ops/quantization/composites.h"
#include "engine/ops/quantization/families.h"

// What Paddle calls a scale is a range: the magnitude that the largest integer stands for.

namespace p2o {
namespace {

Value* Apply(const Op& op, Builder& b, Composite kind, Grid grid) {
  Value* x = op.Input("x");
  const int64_t round_type = op.Int("round_type");
  if (round_type != 0 && round_type != 1)
    throw Unsupported(Format("round_type = {} is not supported", round_type));
  grid.is_symmetric = round_type == 1;
  return b.Cast(EmitComposite(b, kind, x, grid), x->dtype());
}

void RequireInference(const Op& op) {
  if (op.Bool("is_test")) return;
  throw Error(Reason::kStatefulModel, "it was saved in training mode, in which every run updates its scale",
              "Call eval() on the model, and export it again.");
}

Value* LargestMagnitudes(Builder& b, Value* x, std::optional<int64_t> axis) {
  if (axis) axis = x->Axis(*axis);
  if (x->constant) return b.Reals(ChannelRanges(*x->constant, axis, b.model().stop()), x->dtype());
  std::vector<int64_t> others = Indices(0, x->rank());
  std::erase(others, axis);
  return b.AsVector(b.Reduce("ReduceMax", b.Emit("Abs", {x}), others, false));
}

// The range is the tensor's own, unless training has stored that. It is the second result.
template <Composite Kind>
Values ByOwnRange(const Op& op, Builder& b) {
  const std::optional<int64_t> axis = op.Has("quant_axis") ? ReadAxis(op) : std::nullopt;
  Value* range = op.OptionalInput("stored_scale");
  if (!range) range = LargestMagnitudes(b, op.Input("x"), axis);
  return {Apply(op, b, Kind, {range, LevelsOf(op.Int("bit_length")), axis}), range};
}

// The range is one that training or calibration has stored.
template <Composite Kind>
Values ByStoredRange(const Op& op, Builder& b) {
  RequireInference(op);
  op.Ignore({"in_accum", "in_state", "moving_rate", "iter", "window_size"});  // Only training reads these.
  Value* range = op.Input("in_scale");
  return {Apply(op, b, Kind, {range, LevelsOf(op.Int("bit_length"))}), range};
}

Values QuantizeLinear(const Op& op, Builder& b) {
  const Grid grid{op.Input("scale"), ReadLinearLevels(op), ReadAxis(op)};
  if (op.Bool("only_observer", false)) {
    op.Ignore({"round_type"});  // Nothing is rounded.
    return Observed(op.Input("x"), grid.range);
  }
  RequireInference(op);
  // These two bounds select the kernel's 8-bit floating-point formats.
  if (grid.levels == 448 || grid.levels == 57344) throw Unsupported("quantizing to float8 is not supported");
  return Apply(op, b, Composite::kQuantize, grid);
}

Values Observer(const Op& op, Builder& /*b*/) {
  op.Ignore({"in_accum", "in_state", "moving_rate"});  // They concern only the range that it learns.
  const Values stored = op.InputsOrNull("stored_scale");
  return Observed(op.Input("x"), stored.empty() ? nullptr : stored.front());
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"fake_channel_wise_quantize_abs_max", ByOwnRange<Composite::kQuantize>},
    {"fake_channel_wise_quantize_dequantize_abs_max", ByOwnRange<Composite::kFakeQuantize>},
    {"fake_quantize_abs_max", ByOwnRange<Composite::kQuantize>},
    {"fake_quantize_dequantize_abs_max", ByOwnRange<Composite::kFakeQuantize>},
    {"fake_quantize_dequantize_moving_average_abs_max", ByStoredRange<Composite::kFakeQuantize>},
    {"fake_quantize_moving_average_abs_max", ByStoredRange<Composite::kQuantize>},
    {"fake_quantize_range_abs_max", ByStoredRange<Composite::kQuantize>},
    {"moving_average_abs_max_scale", Observer},
    {"quantize_linear", QuantizeLinear},
});

}  // namespace

Lowerings QuantizerLowerings() { return kLowerings; }

}  // namespace p2o
