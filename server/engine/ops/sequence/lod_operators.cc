// Paddle 1's operators on LoD tensors. Those that do not ask for its Sequences get only one.

#include <cmath>

#include "engine/ops/detection/ragged.h"
#include "engine/ops/reshaping.h"
#include "engine/ops/sequence/families.h"
#include "engine/ops/sequence/sequences.h"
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

Value* Pooled(Builder& b, const Sequences& sequences, Value* x, std::string_view kind) {
  if (kind == "LAST") return sequences.Last(x);
  if (kind == "FIRST") return sequences.First(x);
  if (kind == "MAX") return sequences.Reduce("ReduceMax", x, -HUGE_VAL);
  if (kind == "AVERAGE" && !sequences.is_ragged()) return sequences.Reduce("ReduceMean", x);
  Value* sum = sequences.Reduce("ReduceSum", x);
  if (kind == "SUM") return sum;
  Value* lengths = b.Unsqueeze(b.Cast(sequences.lengths(), x->dtype()), Indices(1, x->rank()));
  return b.Div(sum, kind == "SQRT" ? b.Emit("Sqrt", {lengths}) : lengths);
}

Value* Pool(const Op& op, Builder& b, Value* x) {
  const Sequences sequences(op, b, x);
  Value* pooled =
      Pooled(b, sequences, x, op.Choice("pooltype", {"AVERAGE", "SUM", "SQRT", "MAX", "FIRST", "LAST"}));
  // It stands for an empty sequence, which Paddle takes only beside others.
  const double nothing = op.Float("pad_value", 0);
  if (!sequences.is_ragged()) return pooled;
  return b.Where(b.Unsqueeze(b.Equal(sequences.lengths(), 0), Indices(1, x->rank())), nothing, pooled);
}

Values SequencePool(const Op& op, Builder& b) { return Pool(op, b, op.Input("x")); }

Values JoinedPools(const Op& op, Builder& b) {
  Values parts = op.Inputs("x");
  for (Value*& part : parts) part = Pool(op, b, part);
  return b.Concat(parts, op.Int("axis"));
}

// The first two columns count shows and clicks, and become the logarithms of the shows and of the click rate.
Values JoinedClickPools(const Op& op, Builder& b) {
  op.Ignore({"cvm", "use_cvm"});  // The kernel reads neither.
  Values parts;
  for (Value* x : op.Inputs("x")) {
    Value* pooled = Pool(op, b, x);
    const Values logs = b.SplitEvenly(b.Emit("Log", {b.Add(b.Slice(pooled, {1}, {0}, {2}), 1)}), 1, 2);
    parts.push_back(b.Concat({logs[0], b.Sub(logs[1], logs[0]), b.Slice(pooled, {1}, {2}, {kToEnd})}, 1));
  }
  return b.Concat(parts, op.Int("axis"));
}

// Step t sees the rows from t + context_start on. Past either end they are zeros, or learnt rows.
Values SequenceConv(const Op& op, Builder& b) {
  const Sequences sequences(op, b, op.Input("x"));
  Value* x = sequences.ToBatch(op.Input("x"));
  const int64_t start = Modest(op.Int("context_start"), INT32_MIN, "context_start");
  const int64_t width = Modest(op.Int("context_length"), 1, "context_length");
  if (op.Int("context_stride") != 1) throw Unsupported("a stride is not supported");
  const int64_t before = std::max<int64_t>(-start, 0);
  const int64_t after = std::max<int64_t>(start + width - 1, 0);
  Value* learnt = op.OptionalInput("padding_data");
  if (op.Bool("padding_trainable", false) && learnt) {
    if (sequences.is_ragged()) throw Unsupported("learnt padding needs sequences of one length");
    learnt = b.Expand(learnt, b.Concat({sequences.count(), b.Ints({1, 1})}));
    x = b.Concat({b.Slice(learnt, {1}, {0}, {before}), x, b.Slice(learnt, {1}, {before}, {kToEnd})}, 1);
  } else {
    x = PadSteps(b, x, 1, {before}, {after});
  }
  Value* windows = Windows(b, b.Slice(x, {1}, {before + start}, {kToEnd}), 1, sequences.longest(), width);
  return b.Emit("MatMul", {AsMatrix(b, sequences.ToTable(windows), 1), op.Input("filter")});
}

Values FusedSequenceConv(const Op& op, Builder& b) {
  return b.Emit("Relu", {b.Add(SequenceConv(op, b).front(), b.AsVector(op.Input("bias")))});
}

// A dense layer on the first operand's steps, beside which each other operand has a row for each sequence.
Values ExpandedDense(const Op& op, Builder& b) {
  Values parts = op.Inputs("x");
  Value* owners = ImageOfEachRow(b, Sequences(op, b, parts.at(0)).lengths(), parts.at(0));
  for (Value*& part : std::span(parts).subspan(1)) part = b.Gather(part, owners);
  Value* y = b.Emit("MatMul", {b.Concat(parts, 1), op.Input("weight")});
  if (Value* bias = op.OptionalInput("bias")) y = b.Add(y, b.AsVector(bias));
  const std::string_view activation = op.Choice("fc_activation", {"identity", "relu", "sigmoid", "tanh"});
  if (activation == "identity") return y;
  if (activation == "relu") return b.Emit("Relu", {y});
  return b.Emit(activation == "tanh" ? "Tanh" : "Sigmoid", {y});
}

// Looks ahead, channel by channel. It also takes a plain [batch, time, channels].
Values RowConv(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  Value* filter = op.Input("filter");
  const int64_t width = filter->FixedDim(0);
  const auto convolve = [&](Value* batch) {
    Value* windows = Windows(b, PadSteps(b, batch, 1, {0}, {width}), 1, b.Length(batch, 1), width);
    return b.Reduce("ReduceSum", b.Mul(windows, filter), {2}, false);
  };
  const Sequences sequences(op, b, x);
  return x->rank() == 3 ? convolve(x) : sequences.ToTable(convolve(sequences.ToBatch(x)));
}

Values SequenceEnumerate(const Op& op, Builder& b) {
  op.Ignore({"@ALL_KERNELS_MUST_COMPUTE_RUNTIME_SHAPE@"});  // It only says who computes the shape.
  Value* x = b.AsVector(op.Input("x"));
  const Sequences sequences(op, b, x);
  const int64_t width = Modest(op.Int("win_size"), 1, "win_size");
  const double fill = op.Float("pad_value");
  Value* padded = PadSteps(b, sequences.ToBatch(x, fill), 1, {0}, {width}, fill);
  return sequences.ToTable(Windows(b, padded, 1, sequences.longest(), width));
}

Values SequenceSoftmax(const Op& op, Builder& b) {
  op.Ignore({"data_format"});  // A step is one number.
  Value* x = op.Input("x");
  const Sequences sequences(op, b, x);
  Value* shares = b.Emit("Softmax", {sequences.ToBatch(b.AsVector(x), -HUGE_VAL)}, {{"axis", 1}});
  return b.Reshape(sequences.ToTable(shares), b.ShapeOf(x));
}

Values SequenceReverse(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  return Sequences(op, b, x).Reversed(x);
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

// The fill is one number or one step. Up to Paddle 1.5 the lengths were a column.
Values SequencePad(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  Value* fill = op.Input("pad_value");
  if (fill->fixed_size() == 1) fill = b.AsScalar(fill);
  const Sequences sequences(op, b, x);
  Value* batch = sequences.ToBatch(x, fill);
  if (const int64_t wanted = op.Int("padded_length"); wanted != -1) {
    Value* shape = b.Concat({sequences.count(), b.Sub(wanted, sequences.longest()), b.ShapeOf(x, 1, kToEnd)});
    batch = b.Concat({batch, b.Expand(fill, shape)}, 1);
  }
  const bool is_column = op.DeclaredType(1).shape.value_or(Shape()).size() == 2;
  return {batch, is_column ? b.Unsqueeze(sequences.lengths(), {1}) : sequences.lengths()};
}

Values SequenceUnpad(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  RequireSavedBatch(op, x);
  if (x->rank() == 2) x = b.Unsqueeze(x, {2});
  Value* lengths = op.Vector("length");
  if (x->dim(0) == 1) return b.Slice(b.Squeeze(x, {0}), {0}, {0}, lengths);
  Values ragged(x->rank() - 1);
  ragged.at(0) = lengths;
  return ConcatElements(b, {x, ragged}, 0);
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"fusion_seqconv_eltadd_relu", FusedSequenceConv},
    {"legacy.fusion_seqexpand_concat_fc", ExpandedDense},
    {"legacy.fusion_seqpool_concat", JoinedPools},
    {"legacy.fusion_seqpool_cvm_concat", JoinedClickPools},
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

Lowerings LodOperatorLowerings() { return kLowerings; }

}  // namespace p2o
