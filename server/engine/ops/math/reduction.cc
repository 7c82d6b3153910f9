#include <limits>

#include "engine/ops/math/elementary.h"
#include "engine/ops/math/families.h"

namespace p2o {
namespace {

// The axes that an operator reduces. An empty list means all of them.
class Reduction {
 public:
  Reduction(const Op& op, Builder& b) : b_(b), keep_dims_(op.Bool("keepdim", false)) {
    const Value* x = op.Input("x");
    Value* axes = op.Vector("axis");
    if (op.Bool("reduce_all", false) || x->rank() == 0 || axes->fixed_size() == 0) {
      axes_ = Indices(0, x->rank());
    } else if (axes->constant) {
      axes_ = axes->constant->Ints();
    } else {
      computed_axes_ = axes;
    }
  }

  Value* Apply(std::string_view onnx, Value* x) const { return Apply(onnx, x, keep_dims_); }

  Value* Apply(std::string_view onnx, Value* x, bool keep_dims) const {
    if (!computed_axes_) return b_.Reduce(onnx, x, axes_, keep_dims);
    // A runtime does not count negative axes from the end if the tensor is empty.
    Value* axes = b_.Emit("Mod", {computed_axes_, b_.Int(x->rank())});
    return b_.Emit(onnx, {x, axes}, {{"keepdims", keep_dims}});
  }

  // Reduces by picking the elements that ArgMax or ArgMin points to. Null if the axes are computed.
  Value* Pick(std::string_view finder, Value* x) const {
    if (computed_axes_) return nullptr;
    for (const int64_t axis : axes_) {
      const Attribute along("axis", x->Axis(axis));
      x = b_.Emit("GatherElements", {x, b_.Emit(finder, {x}, {along})}, {along});
    }
    return keep_dims_ ? x : b_.Squeeze(x, axes_);
  }

  bool MayBeOfNothing(const Value* x) const {
    const auto may_be_empty = [&](int64_t axis) { return !x->dim(axis).is_number() || x->dim(axis) == 0; };
    return computed_axes_ || std::ranges::any_of(axes_, may_be_empty);
  }

 private:
  Builder& b_;
  bool keep_dims_;
  std::vector<int64_t> axes_;
  Value* computed_axes_ = nullptr;
};

// Narrow integers widen, except in Paddle 1, whose files declare the result accordingly.
DType SumType(const Op& op, DType dtype) {
  const bool widens = dtype == DType::kBool || (dtype == DType::kInt32 && op.DeclaredType().dtype != dtype);
  return widens ? DType::kInt64 : dtype;
}

Values Sum(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  return Reduction(op, b).Apply("ReduceSum", b.Cast(x, op.Dtype("dtype", SumType(op, x->dtype()))));
}

Values Product(const Op& op, Builder& b) { return Reduction(op, b).Apply("ReduceProd", op.Input("x")); }

// The sum wraps, and the quotient is rounded towards zero.
Value* IntegerMean(Builder& b, const Reduction& reduction, Value* x) {
  Value* sum = reduction.Apply("ReduceSum", x);
  Value* terms = b.Emit("Size", {x});
  return b.Div(sum, b.Cast(b.Max(b.Div(terms, b.Max(b.Emit("Size", {sum}), 1)), 1), x->dtype()));
}

Values Mean(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  if (x->dtype() == DType::kBool) throw Unsupported("booleans have no mean");
  const Reduction reduction(op, b);
  if (op.Bool("sums_in_own_type", false) && !IsFloat(x->dtype())) {
    op.Ignore({"keeps_nan"});  // Integers have none.
    return IntegerMean(b, reduction, x);
  }
  Value* mean = b.Cast(reduction.Apply("ReduceMean", AsFloat(b, x)), x->dtype());
  if (!op.Bool("keeps_nan", true) || !IsFloat(x->dtype()) || !reduction.MayBeOfNothing(x)) return mean;
  // ONNX leaves the mean of nothing undefined.
  return b.Where(b.Equal(b.Emit("Size", {x}), 0), std::numeric_limits<double>::quiet_NaN(), mean);
}

Values IdentityLoss(const Op& op, Builder& b) {
  const int64_t reduction = op.Int("reduction");
  if (reduction < 0 || reduction > 2) throw MalformedGraph(Format("its reduction is {}", reduction));
  return reduction == 0 ? Sum(op, b) : reduction == 1 ? Mean(op, b) : op.Input("x");
}

// ONNX does not say what these do with NaN. A sum of magnitudes is NaN exactly if an element is.
template <OnnxOp Onnx>
Values Extreme(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  const Reduction reduction(op, b);
  const bool keeps_nan = op.Bool("keeps_nan", true) && IsFloat(x->dtype());
  // A runtime's int64 ReduceMax and ReduceMin go wrong from 2^31 on.
  const char* finder = Onnx.name() == "ReduceMax" ? "ArgMax" : "ArgMin";
  if (Value* picked = x->dtype() == DType::kInt64 ? reduction.Pick(finder, x) : nullptr) return picked;
  Value* extreme = reduction.Apply(Onnx.name(), x);
  if (!keeps_nan) return extreme;
  Value* magnitude = reduction.Apply("ReduceL1", x);
  return b.Where(IsNan(b, magnitude), magnitude, extreme);
}

// A count, because ONNX long left the extremes of nothing undefined.
Value* AnyOf(const Op& op, Builder& b, Value* flags) {
  return b.Cast(Reduction(op, b).Apply("ReduceSum", b.Cast(flags, DType::kInt32)), DType::kBool);
}

Values AnyTrue(const Op& op, Builder& b) { return AnyOf(op, b, b.Cast(op.Input("x"), DType::kBool)); }

Values AllTrue(const Op& op, Builder& b) {
  return b.Not(AnyOf(op, b, b.Not(b.Cast(op.Input("x"), DType::kBool))));
}

// Spelled out as Paddle computes it: runtimes' own ReduceLogSumExp differ on infinities, and some overflow.
Values LogSumExp(const Op& op, Builder& b) {
  const Reduction reduction(op, b);
  return InWideFloat(b, op.Input("x"), [&](Value* x) {
    Value* largest = reduction.Apply("ReduceMax", x, true);
    Value* sum = reduction.Apply("ReduceSum", b.Emit("Exp", {b.Sub(x, largest)}));
    return b.Add(b.Emit("Log", {sum}), reduction.Apply("ReduceMax", x));
  });
}

// Undoes a broadcast of `target` by summing.
Values ReduceAs(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  Value* target = op.Input("target");
  if (target->rank() > x->rank()) throw MalformedGraph("its target has more axes than its operand");
  x = b.Cast(x, SumType(op, x->dtype()));
  x = b.Reduce("ReduceSum", x, Indices(0, x->rank() - target->rank()), false);
  for (int64_t axis = 0; axis < x->rank(); ++axis) {
    const Dim length = target->dim(axis);
    const auto summed = [&]() -> Values { return b.Reduce("ReduceSum", x, {axis}, true); };
    if (length == x->dim(axis)) continue;
    x = b.If(b.Equal(b.Length(target, axis), 1), summed, [&]() -> Values { return x; }).front();
  }
  return x;
}

// For an axis that only the run knows, `x` is reshaped so that it is the second of three.
template <OnnxOp Onnx>
Value* IndexAlongComputedAxis(Builder& b, Value* x, Value* axis, bool keep_dims) {
  axis = b.Emit("Mod", {b.AsVector(axis), b.Int(x->rank())});
  Value* shape = b.ShapeOf(x);
  Value* axes = b.Ints(Indices(0, x->rank()));
  const auto size_where = [&](Value* flags) {
    return b.Reduce("ReduceProd", b.Where(flags, shape, 1), {0}, true);
  };
  Value* block = b.Reshape(x, b.Concat({size_where(b.Less(axes, axis)), b.Gather(shape, axis),
                                        size_where(b.Greater(axes, axis))}));
  Value* index = b.Emit(Onnx.name(), {block}, {{"axis", 1}, {"keepdims", 0}});
  if (keep_dims) return b.Reshape(index, b.Where(b.Equal(axes, axis), 1, shape));
  if (x->rank() == 1) return b.AsScalar(index);
  Value* others = b.Ints(Indices(0, x->rank() - 1));
  return b.Reshape(index, b.Gather(shape, b.Where(b.Less(others, axis), others, b.Add(others, 1))));
}

template <OnnxOp Onnx>
Values ArgExtreme(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  Value* axis = op.Scalar("axis", DType::kInt64);
  const bool keep_dims = op.Bool("keepdims");
  Value* index = nullptr;
  if (op.Bool("flatten") || x->rank() == 0) {
    index = b.Emit(Onnx.name(), {b.AsVector(x)}, {{"axis", 0}, {"keepdims", 0}});
    // Asked for an axis of a scalar, Paddle keeps one.
    if (keep_dims) index = b.Unsqueeze(index, Indices(0, op.Bool("flatten") ? x->rank() : 1));
  } else if (axis->constant) {
    index = b.Emit(Onnx.name(), {x}, {{"axis", x->Axis(op.Int("axis"))}, {"keepdims", keep_dims}});
  } else {
    index = IndexAlongComputedAxis<Onnx>(b, x, axis, keep_dims);
  }
  return b.Cast(index, op.Dtype("dtype", DType::kInt64));
}

template <OnnxOp Onnx>
Values ExtremeWithIndex(const Op& op, Builder& b) {
  if (op.Bool("flatten")) throw Unsupported("flatten is not supported");
  Value* x = op.Input("x");
  const int64_t axis = x->Axis(op.Int("dim"));
  Value* index = b.Emit(Onnx.name(), {x}, {{"axis", axis}});
  Value* extreme = b.Emit("GatherElements", {x, index}, {{"axis", axis}});
  if (op.Bool("keepdim")) return {extreme, index};
  return {b.Squeeze(extreme, {axis}), b.Squeeze(index, {axis})};
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"all", AllTrue},
    {"amax", Extreme<"ReduceMax">},
    {"amin", Extreme<"ReduceMin">},
    {"any", AnyTrue},
    {"argmax", ArgExtreme<"ArgMax">},
    {"argmin", ArgExtreme<"ArgMin">},
    {"identity_loss", IdentityLoss},
    {"logsumexp", LogSumExp},
    {"max", Extreme<"ReduceMax">},
    {"max_with_index", ExtremeWithIndex<"ArgMax">},
    {"mean", Mean},
    {"mean_all", Mean},
    {"min", Extreme<"ReduceMin">},
    {"min_with_index", ExtremeWithIndex<"ArgMin">},
    {"prod", Product},
    {"reduce_as", ReduceAs},
    {"sum", Sum},
});

}  // namespace

Lowerings ReductionLowerings() { return kLowerings; }

}  // namespace p2o
