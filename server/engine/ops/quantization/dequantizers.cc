#include "engine/graph/rearrangement.h"
#include "engine/ops/quantization/arguments.h"
#include "engine/ops/quantization/composites.h"
#include "engine/ops/quantization/families.h"

namespace p2o {
namespace {

bool IsSameRange(const Value* a, const Value* b) {
  const auto source = [](const Value* x) {
    while (x->producer() && (OnlyReshapes(*x->producer()) || x->producer()->Is("Cast")))
      x = x->producer()->input(0);
    return x;
  };
  return a->constant && b->constant ? a->constant->Reals() == b->constant->Reals() : source(a) == source(b);
}

// Where this undoes the quantizer that made the integers, the two become one node.
Value* Dequantize(Builder& b, Value* integers, const Grid& grid) {
  const DType dtype = grid.range->dtype();
  const Node* source = integers->producer();
  if (source && source->Is("Cast") && IsFloat(integers->dtype())) source = source->input(0)->producer();
  if (CompositeOf(source) == Composite::kQuantize) {
    const Grid first = GridOf(*source);
    if (first.levels == grid.levels && (!first.axis || first.axis == grid.axis) &&
        IsSameRange(first.range, grid.range)) {
      return b.Cast(EmitComposite(b, Composite::kFakeQuantize, source->input(0), first), dtype);
    }
  }
  // A composite works in float32.
  if (dtype == DType::kFloat64) {
    Value* range = grid.axis ? b.AsVector(grid.range) : b.AsScalar(grid.range);
    return b.Div(b.Mul(b.Cast(integers, dtype), AlongAxis(b, range, integers, grid.axis)), grid.levels);
  }
  return b.Cast(EmitComposite(b, Composite::kDequantize, integers, grid), dtype);
}

Values DequantizeLinear(const Op& op, Builder& b) {
  op.Ignore({"round_type"});  // Nothing is rounded.
  const Grid grid{op.Input("scale"), ReadLinearLevels(op), ReadAxis(op)};
  if (op.Bool("only_observer", false)) return Observed(op.Input("x"), grid.range);
  return Dequantize(b, op.Input("x"), grid);
}

Values PerTensor(const Op& op, Builder& b) {
  // The reader gives a number for the weight of a frozen layer.
  Value* range = op.IsTensor("scale") ? op.Input("scale") : op.Scalar("scale", op.DeclaredType().dtype);
  return Dequantize(b, op.Input("x"), {range, static_cast<float>(op.Float("max_range"))});
}

// With two scales, `x` is the result of a layer: the first is its weight's, and the second its input's.
Values PerChannel(const Op& op, Builder& b) {
  const Values ranges = op.Inputs("scales");
  const std::vector<int64_t> bits = op.Ints("quant_bits");
  const std::optional<int64_t> weight_axis = ReadAxis(op);
  const int64_t result_axis = std::max<int64_t>(op.Int("x_num_col_dims"), 1);
  if (ranges.size() > 2) throw MalformedGraph("it has more than two scales");
  const Grid grid = ranges.size() == 1 ? Grid{ranges[0], LevelsOf(bits.at(0)), weight_axis}
                                       : Grid{b.Mul(ranges.at(0), ranges.at(1)),
                                              LevelsOf(bits.at(0)) * LevelsOf(bits.at(1)), result_axis};
  return Dequantize(b, op.Input("x"), grid);
}

// The low seven bits choose a magnitude, and the top one negates it.
Values Logarithmic(const Op& op, Builder& b) {
  Value* magnitudes = b.Slice(b.AsVector(op.Input("dict")), {0}, {0}, {128});
  Value* places = b.Add(b.Cast(op.Input("x"), DType::kInt32), 128);
  return b.Gather(b.Concat({b.Neg(magnitudes), magnitudes}), places);
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"dequantize_abs_max", PerTensor},
    {"dequantize_linear", DequantizeLinear},
    {"dequantize_log", Logarithmic},
    {"fake_channel_wise_dequantize_max_abs", PerChannel},
    {"fake_dequantize_max_abs", PerTensor},
});

}  // namespace

Lowerings DequantizerLowerings() { return kLowerings; }

}  // namespace p2o
