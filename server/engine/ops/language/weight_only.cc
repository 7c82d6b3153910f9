#include "engine/ops/detection/geometry.h"
#include "engine/ops/language/families.h"
#include "engine/ops/language/groups.h"
#include "engine/ops/language/narrow_floats.h"
#include "engine/ops/language/steps.h"
#include "engine/ops/language/weight_packing.h"
#include "engine/ops/math/elementary.h"

// Weights of 8 or 4 bits, with a scale for each column, or for each group of rows in it.

namespace p2o {
namespace {

// Unset if the whole column is one group.
std::optional<int64_t> ReadGroupSize(const Op& op) {
  const int64_t size = op.Int("group_size", -1);
  if (size != -1 && size != 64 && size != 128) throw Unsupported("its group_size is not -1, 64 or 128");
  return size == -1 ? std::nullopt : std::optional(size);
}

// The file keeps the integers, and the runtime multiplies them out.
Value* RealWeight(const Op& op, Builder& b, Value* stored, Value* scales, int64_t bits,
                  int64_t architecture) {
  const int64_t rows = stored->FixedDim(1);
  const WeightPacking packing(rows, scales->FixedDim(-1), bits, architecture);
  Value* integers = b.Cast(packing.Unpacked(b, stored), scales->dtype());
  const std::optional<int64_t> group_size = ReadGroupSize(op);
  return b.Mul(integers,
               group_size ? SpreadOverGroups(b, scales, integers, 0, *group_size) : b.AsVector(scales));
}

Values WeightOnlyLinear(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  const int64_t bits = op.Choice("weight_dtype", {"int8", "int4"}) == "int8" ? 8 : 4;
  Value* weight = RealWeight(op, b, InputOfRank(op, "weight", 2),
                             b.Cast(op.Input("weight_scale"), x->dtype()), bits, op.Int("arch"));
  return Projected(b, x, weight, op.OptionalInput("bias"));
}

// Its kernel knows only the layout from sm75.
Values WeightDequantize(const Op& op, Builder& b) {
  op.Ignore({"out_dtype"});  // Only some releases have it, and the result's type tells it.
  const int64_t bits = op.Choice("algo", {"weight_only_int8", "weight_only_int4"}).ends_with('8') ? 8 : 4;
  Value* weight = RealWeight(op, b, InputOfRank(op, "x", 2), op.Input("scale"), bits, 80);
  return IsFloat(op.DeclaredType().dtype) ? b.Cast(weight, op.DeclaredType().dtype) : weight;
}

Values WeightQuantize(const Op& op, Builder& b) {
  const std::string_view algorithm = op.Choice("algo", {"weight_only_int8", "weight_only_int4", "llm.int8"});
  const int64_t bits = algorithm.ends_with('8') ? 8 : 4;
  const int64_t levels = bits == 8 ? 127 : 7;
  const int64_t architecture = op.Int("arch");
  const std::optional<int64_t> group_size = ReadGroupSize(op);
  Value* x = b.Cast(InputOfRank(op, "x", 2), DType::kFloat32);
  Value* magnitudes = b.Emit("Abs", {x});
  Value* largest = group_size ? LargestInGroups(b, magnitudes, 0, *group_size)
                              : b.Reduce("ReduceMax", magnitudes, {0}, false);
  const bool is_wide = !op.Bool("has_half_scales", false) && algorithm == "llm.int8";
  const DType dtype = is_wide ? DType::kFloat32 : op.Input("x")->dtype();
  Value* steps = b.Div(largest, levels);
  if (ByteSize(dtype) == 2) steps = RoundedTo(b, steps, dtype == DType::kFloat16 ? kFloat16 : kBfloat16);
  Value* scales = b.Cast(steps, dtype);
  if (group_size) steps = SpreadOverGroups(b, steps, x, 0, *group_size);
  Value* integers = b.Clip(RoundHalfAway(b, b.Div(x, steps)), -levels, levels);
  if (algorithm == "llm.int8") return {b.Cast(b.Transpose(integers, {1, 0}), DType::kInt8), scales};
  return {WeightPacking(x->FixedDim(0), x->FixedDim(1), bits, architecture).Packed(b, integers), scales};
}

// Each row of x is rounded to 8 bits, but for the columns in which any row passes the threshold.
Values LlmInt8Linear(const Op& op, Builder& b) {
  Value* x = b.Cast(op.Input("x"), DType::kFloat32);
  Value* magnitudes = b.Emit("Abs", {x});
  Value* is_outlier = b.Greater(magnitudes, op.Float("threshold"));
  Value* ranges = b.Reduce("ReduceMax", b.Where(is_outlier, 0, magnitudes), {-1}, true);
  Value* inverses = b.Div(1, b.Where(b.Greater(ranges, 0), ranges, 1));
  Value* rounded = b.Mul(RoundHalfAway(b, b.Mul(b.Mul(x, 127), inverses)), b.Div(ranges, 127));
  x = b.Where(Any(b, is_outlier, Indices(0, x->rank() - 1)), x, rounded);
  Value* integers = b.Cast(b.Transpose(InputOfRank(op, "weight", 2), {1, 0}), DType::kFloat32);
  Value* y = b.Mul(b.Emit("MatMul", {x, integers}), b.Cast(op.Input("weight_scale"), DType::kFloat32));
  return b.Cast(Biased(b, y, op.OptionalInput("bias")), op.Input("x")->dtype());
}

Values ScaleChannels(const Op& op, Builder& b) { return b.Mul(op.Input("x"), InputOfRank(op, "scales", 1)); }

constexpr auto kLowerings = std::to_array<Lowering>({
    {"apply_per_channel_scale", ScaleChannels},
    {"llm_int8_linear", LlmInt8Linear},
    {"weight_dequantize", WeightDequantize},
    {"weight_only_linear", WeightOnlyLinear},
    {"weight_quantize", WeightQuantize},
});

}  // namespace

Lowerings WeightOnlyLowerings() { return kLowerings; }

}  // namespace p2o
