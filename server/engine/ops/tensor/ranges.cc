#include <cmath>

#include "engine/ops/tensor/families.h"

namespace p2o {
namespace {

struct Range {
  Value* start;
  Value* end;
  Value* step;
  DType result;
};

// Paddle counts in float32 for the narrower reals.
Range ReadRange(const Op& op, Builder& b) {
  const DType result = op.Dtype("dtype", op.Input("start")->dtype());
  const DType dtype = IsFloat(result) && result != DType::kFloat64 ? DType::kFloat32 : result;
  const auto read = [&](std::string_view name) { return b.Cast(op.Scalar(name, result), dtype); };
  return {read("start"), read("end"), read("step"), result};
}

Value* StepsToEnd(Builder& b, const Range& range) { return b.Div(b.Sub(range.end, range.start), range.step); }

// ONNX's Range adds up its steps as Paddle does, but may round their number the other way. So it overshoots.
Value* FirstSteps(Builder& b, const Range& range, Value* count) {
  Value* beyond = b.Add(range.start, b.Mul(b.Add(count, 1), range.step));
  Value* all = b.Emit("Range", {range.start, beyond, range.step});
  Value* length = b.AsVector(b.Max(b.Cast(count, DType::kInt64), 0));
  return b.Cast(b.Slice(all, {0}, {0}, length), range.result);
}

// True for a constant integer that float32 holds exactly, as it does the difference of two.
bool IsWhole(const Value* bound) {
  const std::optional<double> number = bound->AsReal();
  return number && *number == std::trunc(*number) && std::abs(*number) <= 1 << 23;
}

Values Arange(const Op& op, Builder& b) {
  const Range range = ReadRange(op, b);
  Values bounds = {range.start, range.end, range.step};
  if (IsFloat(range.result) && std::ranges::all_of(bounds, IsWhole)) {
    for (Value*& bound : bounds) bound = b.Cast(bound, DType::kInt64);  // A range of integers is folded.
  } else if (IsFloat(range.result) && range.step->AsReal() != 1) {
    return FirstSteps(b, range, b.Emit("Ceil", {StepsToEnd(b, range)}));
  }
  return b.Cast(b.Emit("Range", bounds), range.result);
}

// Its end is included.
Values ClosedRange(const Op& op, Builder& b) {
  const Range range = ReadRange(op, b);
  return FirstSteps(b, range, b.Add(StepsToEnd(b, range), 1));
}

// Each half is measured from its own end, so that both ends are exact.
Value* EvenlySpaced(const Op& op, Builder& b, Value* count, DType dtype, DType working) {
  Value* start = b.Cast(op.Scalar("start", dtype), working);
  Value* stop = b.Cast(op.Scalar("stop", dtype), working);
  Value* gaps = b.Cast(b.Max(b.Sub(count, 1), 1), working);
  Value* step = b.Div(b.Sub(stop, start), gaps);
  Value* index = b.Iota(count);
  Value* position = b.Cast(index, working);
  return b.Where(b.Less(index, b.Max(b.Div(count, 2), 1)), b.Add(start, b.Mul(step, position)),
                 b.Sub(stop, b.Mul(step, b.Sub(gaps, position))));
}

// Paddle works in float64, which many runtimes lack. It is kept where it folds away or the result needs it.
Values Linspace(const Op& op, Builder& b) {
  const DType dtype = op.Dtype("dtype", op.Input("start")->dtype());
  Value* count = op.Scalar("number", DType::kInt64);
  const bool folds = count->constant && op.Input("start")->constant && op.Input("stop")->constant;
  const DType working = dtype == DType::kFloat32 && !folds ? dtype : DType::kFloat64;
  return b.Cast(EvenlySpaced(op, b, count, dtype, working), dtype);
}

Values Logspace(const Op& op, Builder& b) {
  const DType dtype = op.Dtype("dtype");
  Value* exponents = EvenlySpaced(op, b, op.Scalar("num", DType::kInt64), dtype, DType::kFloat64);
  return b.Cast(b.Pow(b.Cast(op.Scalar("base", dtype), DType::kFloat64), exponents), dtype);
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"arange", Arange},
    {"linspace", Linspace},
    {"logspace", Logspace},
    {"range_v2", ClosedRange},
});

}  // namespace

Lowerings RangeLowerings() { return kLowerings; }

}  // namespace p2o
