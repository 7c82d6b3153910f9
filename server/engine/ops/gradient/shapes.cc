// Gradients of the operators that reshape, join, cut and repeat.

#include "engine/ops/gradient/chain_rule.h"
#include "engine/ops/gradient/families.h"
#include "engine/ops/linalg/matrices.h"
#include "engine/ops/registry.h"
#include "engine/ops/reshaping.h"

namespace p2o {
namespace {

// The shape of x says all that these do.
void IgnoreTargetShape(const Op& op) {
  op.Ignore({"axis", "start_axis", "stop_axis", "shape", "target_shape", "repeat_times"});
}

Values Reshape(const Op& op, Builder& b) {
  IgnoreTargetShape(op);
  return ShapedLike(b, op.Input("out_grad"), op.Input("x"));
}

Values SecondOfReshape(const Op& op, Builder& b) {
  IgnoreTargetShape(op);
  return ShapedLike(b, op.Input("grad_x_grad"), op.Input("grad_out"));
}

Values Transpose(const Op& op, Builder& b) {
  op.Choice("data_format", {"AnyLayout", "NCHW"});  // For another, Paddle first moves the channels.
  op.Ignore({"x"});                                 // An old operator names it, for no reason.
  Value* g = op.Input("out_grad");
  std::vector<int64_t> inverse(g->rank(), -1);
  int64_t position = 0;
  for (const int64_t axis : op.Ints("perm")) inverse[g->Axis(axis)] = position++;
  return b.Transpose(g, inverse);
}

Values Expand(const Op& op, Builder& b) {
  IgnoreTargetShape(op);
  return SummedLike(b, op.Input("out_grad"), op.Input("x"));
}

Values BroadcastTensors(const Op& op, Builder& b) {
  const Values operands = op.Inputs("input");
  Values gradients = op.Inputs("out_grad");
  for (size_t i = 0; i < gradients.size(); ++i) gradients[i] = SummedLike(b, gradients[i], operands.at(i));
  return gradients;
}

Values Meshgrid(const Op& op, Builder& b) {
  const Values vectors = op.Inputs("inputs");
  Values gradients = op.Inputs("out_grad");
  for (int64_t i = 0; i < std::ssize(gradients); ++i) {
    std::vector<int64_t> others = Indices(0, gradients[i]->rank());
    std::erase(others, i);
    gradients[i] = ShapedLike(b, b.Reduce("ReduceSum", gradients[i], others, false), vectors.at(i));
  }
  return gradients;
}

Values Tile(const Op& op, Builder& b) {
  IgnoreTargetShape(op);
  Value* x = op.Input("x");
  Value* g = op.Input("out_grad");
  g = b.Reduce("ReduceSum", g, Indices(0, g->rank() - x->rank()), false);
  for (int64_t axis = 0; axis < x->rank(); ++axis) {
    if (g->dim(axis) == x->dim(axis)) continue;
    Value* length = b.Length(x, axis);
    g = SumOfCopies(b, g, axis, b.Div(b.Length(g, axis), b.Max(length, 1)), length);
  }
  return g;
}

Values Concat(const Op& op, Builder& b) {
  const int64_t axis = op.Int("axis");
  Values lengths;
  for (Value* part : op.Inputs("x")) lengths.push_back(b.Length(part, axis));
  return b.Split(op.Input("out_grad"), axis, b.Concat(lengths));
}

Values Stack(const Op& op, Builder& b) {
  op.Ignore({"x"});  // The parts have the shapes of their gradients.
  Value* g = op.Input("out_grad");
  const int64_t axis = op.Int("axis");
  Values parts(op.ResultListSize(0));
  for (int64_t i = 0; i < std::ssize(parts); ++i) parts[i] = b.Gather(g, b.Int(i), axis);
  return parts;
}

Values Unstack(const Op& op, Builder& b) {
  op.Ignore({"num"});  // It repeats the number of operands.
  return Stacked(b, op.Inputs("out_grad"), op.Int("axis"));
}

// Zeros go where the slice left elements out.
Values Slice(const Op& op, Builder& b) {
  op.Ignore({"ends", "infer_flags"});  // The gradient is as long as the slice.
  Value* x = op.Input("input");
  Value* g = op.Input("out_grad");
  std::vector<int64_t> dropped = op.Ints("decrease_axis");
  for (int64_t& axis : dropped) axis = x->Axis(axis);
  g = b.Unsqueeze(std::ssize(dropped) == x->rank() ? b.AsScalar(g) : g, dropped);
  Value* starts = op.Vector("starts");
  Values before(x->rank(), b.Ints({0}));
  Values after = before;
  int64_t i = 0;
  for (const int64_t axis : op.Ints("axes")) {
    Value* start = b.Gather(starts, b.Ints({i++}));
    Value* length = b.Length(x, axis);
    Value* room = b.Sub(length, b.Length(g, axis));
    start = start->AsReal() >= 0 ? start : b.Max(b.Where(b.Less(start, 0), b.Add(start, length), start), 0);
    before[x->Axis(axis)] = b.Min(start, room);
    after[x->Axis(axis)] = b.Sub(room, before[x->Axis(axis)]);
  }
  before.append_range(after);
  return b.Emit("Pad", {g, b.Concat(before)});
}

Values Pad(const Op& op, Builder& b) {
  op.Ignore({"x", "pad_value"});  // What was added is cut off.
  Value* g = op.Input("out_grad");
  Value* pairs = b.Reshape(op.Vector("paddings"), {g->rank(), 2});
  return b.Emit("Pad", {g, b.Mul(b.AsVector(b.Transpose(pairs, {1, 0})), -1)});
}

// The reader has made the arguments those of the forward operator.
template <OnnxOp Forward>
Values SecondOfPad(const Op& op, Builder& b) {
  return FindLowering(Forward.name())->lower(op, b);
}

template <bool IsUpper>
Values Triangle(const Op& op, Builder& b) {
  return b.Emit("Trilu", {op.Input("out_grad"), b.Int(op.Int("diagonal"))}, {{"upper", IsUpper}});
}

Values Trace(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  const int64_t first = x->Axis(op.Int("axis1"));
  const int64_t second = x->Axis(op.Int("axis2"));
  Value* g = op.Input("out_grad");
  Value* offsets = b.Sub(PositionsAlong(b, x, second), PositionsAlong(b, x, first));
  return b.Where(b.Equal(offsets, op.Int("offset")),
                 b.Unsqueeze(x->rank() == 2 ? b.AsScalar(g) : g, {first, second}), 0);
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"broadcast_tensors_grad", BroadcastTensors},
    {"concat_grad", Concat},
    {"expand_as_grad", Expand},
    {"expand_grad", Expand},
    {"flatten_grad", Reshape},
    {"meshgrid_grad", Meshgrid},
    {"pad_grad", Pad},
    {"pad_double_grad", SecondOfPad<"pad">},
    {"pad3d_double_grad", SecondOfPad<"pad3d">},
    {"reshape_grad", Reshape},
    {"reshape_double_grad", SecondOfReshape},
    {"slice_grad", Slice},
    {"squeeze_grad", Reshape},
    {"stack_grad", Stack},
    {"tile_grad", Tile},
    {"trace_grad", Trace},
    {"transpose_grad", Transpose},
    {"tril_grad", Triangle<false>},
    {"triu_grad", Triangle<true>},
    {"unsqueeze_grad", Reshape},
    {"unstack_grad", Unstack},
});

}  // namespace

Lowerings ShapeGradientLowerings() { return kLowerings; }

}  // namespace p2o
