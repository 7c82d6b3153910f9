// Paddle 1's operators on LoD tensors. Each operand holds one sequence, with its steps on axis 0.

#include "engine/ops/reshaping.h"
#include "engine/ops/sequence/families.h"
#include "engine/ops/sequence/stack.h"

namespace p2o {
namespace {

// `before` and `after` are 1-D.
Value* PadSteps(Builder& b, Value* x, int64_t axis, const IntList& before, const IntList& after,
                double fill = 0) {
  const auto zeros = [&](int64_t count) { return b.Ints(std::vector<int64_t>(count, 0)); };
  Value* pads = b.Concat({zeros(x->Axis(axis)), b.Ints(before), zeros(x->rank() - 1), b.Ints(after),
                          zeros(x->rank() - 1 - x->Axis(axis))});
  return b.Emit("Pad", {x, pads, b.Scalar(fill, x->dtype())});
}

// For each of `steps` steps, the `width` rows of `padded` from that step on, along a new axis after `axis`.
Value* Windows(Builder& b, Value* padded, int64_t axis, Value* steps, int64_t width) {
  return b.Gather(padded, b.Add(b.Unsqueeze(b.Iota(steps), {1}), b.Iota(width)), axis);
}

int64_t Modest(int64_t number, int64_t least, std::string_view name) {
  if (number < least || number > INT32_MAX) throw MalformedGraph(Format("its {} is out of range", name));
  return number;
}

Values SequencePool(const Op& op, Builder& b) {
  const std::string_view kind = op.Choice("pooltype", {"AVERAGE", "SUM", "SQRT", "MAX", "FIRST", "LAST"});
  op.Ignore({"pad_value"});  // It stands for an empty sequence, which Paddle takes only beside others.
  Value* x = op.Input("x");
  if (kind == "FIRST" || kind == "LAST") return b.Gather(x, b.Ints({kind == "FIRST" ? 0 : -1}));
  if (kind == "AVERAGE" || kind == "MAX")
    return b.Reduce(kind == "MAX" ? "ReduceMax" : "ReduceMean", x, {0}, true);
  Value* sum = b.Reduce("ReduceSum", x, {0}, true);
  return kind == "SUM" ? sum : b.Div(sum, b.Emit("Sqrt", {b.Cast(b.Length(x, 0), x->dtype())}));
}

// Step t sees the rows from t + context_start on. Past either end they are zeros, or learnt rows.
Values SequenceConv(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  const int64_t start = Modest(op.Int("context_start"), INT32_MIN, "context_start");
  const int64_t width = Modest(op.Int("context_length"), 1, "context_length");
  if (op.Int("context_stride") != 1) throw Unsupported("a stride is not supported");
  const int64_t before = std::max<int64_t>(-start, 0);
  const int64_t after = std::max<int64_t>(start + width - 1, 0);
  Value* learnt = op.OptionalInput("padding_data");
  Value* padded =
      op.Bool("padding_trainable") && learnt
          ? b.Concat({b.Slice(learnt, {0}, {0}, {before}), x, b.Slice(learnt, {0}, {before}, {kToEnd})})
          : PadSteps(b, x, 0, {before}, {after});
  Value* windows = Windows(b, b.Slice(padded, {0}, {before + start}, {kToEnd}), 0, b.Length(x, 0), width);
  return b.Emit("MatMul", {AsMatrix(b, windows, 1), op.Input("filter")});
}

// Looks ahead, channel by channel. It also takes a plain [batch, time, channels].
Values RowConv(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  Value* filter = op.Input("filter");
  const int64_t width = filter->FixedDim(0);
  Value* windows = Windows(b, PadSteps(b, x, -2, {0}, {width}), -2, b.Length(x, -2), width);
  return b.Reduce("ReduceSum", b.Mul(windows, filter), {-2}, false);
}

Values SequenceEnumerate(const Op& op, Builder& b) {
  op.Ignore({"@ALL_KERNELS_MUST_COMPUTE_RUNTIME_SHAPE@"});  // It only says who computes the shape.
  Value* x = b.AsVector(op.Input("x"));
  const int64_t width = Modest(op.Int("win_size"), 1, "win_size");
  return Windows(b, PadSteps(b, x, 0, {0}, {width}, op.Float("pad_value")), 0, b.Length(x, 0), width);
}

Values SequenceSoftmax(const Op& op, Builder& b) {
  op.Ignore({"data_format"});  // A step is one number.
  Value* x = op.Input("x");
  return b.Reshape(b.Emit("Softmax", {b.Reshape(x, {1, -1})}, {{"axis", 1}}), b.ShapeOf(x));
}

Values SequenceReverse(const Op& op, Builder& b) {
  return b.Slice(op.Input("x"), {0}, {-1}, {kToFront}, {-1});
}

Values SequenceConcat(const Op& op, Builder& b) { return b.Concat(op.Inputs("x")); }

Values SequenceReshape(const Op& op, Builder& b) {
  return b.Reshape(op.Input("x"), {-1, Modest(op.Int("new_dim"), 1, "new_dim")});
}

Values SequenceSlice(const Op& op, Builder& b) {
  Value* offset = op.Vector("offset");
  return b.Slice(op.Input("x"), {0}, offset, b.Add(offset, op.Vector("length")));
}

Values SequenceExpandAs(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  return b.Expand(x, b.Concat({b.Length(op.Input("y"), 0), b.ShapeOf(x, 1, kToEnd)}));
}

// The fill is one number or one step.
Values SequencePad(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  Value* fill = op.Input("pad_value");
  Value* length = b.Length(x, 0);
  if (const int64_t wanted = op.Int("padded_length"); wanted != -1) {
    Value* shape = b.Concat({b.Sub(wanted, length), b.ShapeOf(x, 1, kToEnd)});
    x = b.Concat({x, b.Expand(fill->fixed_size() == 1 ? b.AsScalar(fill) : fill, shape)});
  }
  return {b.Unsqueeze(x, {0}), length};
}

Values SequenceUnpad(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  if (op.Bool("must_be_one_sequence", false) && x->dim(0) != 1)
    throw Unsupported("it was saved for one sequence, and no other batch size is supported");
  if (x->rank() == 2) x = b.Unsqueeze(x, {2});
  Value* lengths = op.Vector("length");
  if (x->dim(0) == 1) return b.Slice(b.Squeeze(x, {0}), {0}, {0}, lengths);
  Values ragged(x->rank() - 1);
  ragged.at(0) = lengths;
  return ConcatElements(b, {x, ragged}, 0);
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"legacy.sequence_concat", SequenceConcat},
    {"legacy.sequence_enumerate", SequenceEnumerate},
    {"legacy.sequence_expand_as", SequenceExpandAs},
    {"legacy.sequence_pad", SequencePad},
    {"legacy.sequence_reshape", SequenceReshape},
    {"legacy.sequence_reverse", SequenceReverse},
    {"legacy.sequence_slice", SequenceSlice},
    {"legacy.sequence_unpad", SequenceUnpad},
    {"row_conv", RowConv},
    {"sequence_conv", SequenceConv},
    {"sequence_pool", SequencePool},
    {"sequence_softmax", SequenceSoftmax},
});

}  // namespace

Lowerings OneSequenceLowerings() { return kLowerings; }

}  // namespace p2o
