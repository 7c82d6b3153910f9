// Losses that sum over every alignment of a sequence with its labels, in one loop for the whole batch.
// Probabilities are held as their logarithms.

#include "engine/ops/loss/families.h"

namespace p2o {
namespace {

// Finite, so that the difference of two is a number.
constexpr double kImpossible = -1e30;

Value* LogOfSum(Builder& b, const Values& logs) {
  Value* largest = b.Scalar(kImpossible, logs[0]->dtype());
  for (Value* log : logs) largest = b.Max(largest, log);
  Value* sum = b.Scalar(0, largest->dtype());
  for (Value* log : logs) sum = b.Add(sum, b.Emit("Exp", {b.Sub(log, largest)}));
  return b.Max(b.Add(b.Emit("Log", {sum}), largest), kImpossible);
}

// Moves each row of a matrix to the right.
Value* Shifted(Builder& b, Value* rows, int64_t steps, const Operand& fill) {
  Value* padded = b.Emit("Pad", {rows, b.Ints({0, steps, 0, 0}), b.Scalar(fill, rows->dtype())});
  return b.Slice(padded, {1}, {0}, {-steps});
}

Value* Column(Builder& b, Value* lengths) {
  return b.Unsqueeze(b.Cast(b.AsVector(lengths), DType::kInt64), {1});
}

Value* Pick(Builder& b, Value* x, Value* indices, int64_t axis) {
  return b.Emit("GatherElements", {x, indices}, {{"axis", axis}});
}

// The label at each place, or the blank. What is past a sample's labels may be any number.
Value* LabelsAt(Builder& b, Value* labels, Value* counts, Value* places, int64_t blank) {
  labels = b.Emit("Pad", {b.Cast(labels, DType::kInt64), b.Ints({0, 0, 0, 1})});
  Value* found = b.Gather(labels, b.Min(places, b.Sub(b.Length(labels, 1), 1)), 1);
  return b.Where(b.Less(places, counts), found, blank);
}

// Each sample starts in its first state, and takes its own number of steps.
Value* Advance(Builder& b, Value* states, DType dtype, Value* steps, Value* most_steps,
               const std::function<Value*(Value* step, Value* logs)>& next) {
  Value* start = b.Where(b.Equal(states, 0), b.Scalar(0, dtype), kImpossible);
  start = b.Expand(start, b.Concat({b.Length(steps, 0), b.ShapeOf(states)}));
  return b
      .Loop(most_steps, nullptr, start,
            [&](Value* step, const Values& logs) {
              return LoopStep{.carried = b.Where(b.Less(step, steps), next(step, logs[0]), logs[0])};
            })
      .front();
}

// Connectionist temporal classification. The states are the labels, with a blank before and after each.
Values Ctc(const Op& op, Builder& b) {
  op.Ignore(
      {"norm_by_times", "norm_by_batchsize", "norm_by_total_logits_len"});  // They scale only the gradient.
  const int64_t blank = op.Int("blank");
  const bool is_padded = op.IsTensor("logits_length");
  // Otherwise the operands are one sequence each.
  Value* logits = is_padded ? op.Input("logits") : b.Unsqueeze(op.Input("logits"), {1});
  Value* labels = is_padded ? op.Input("label") : b.Unsqueeze(b.AsVector(op.Input("label")), {0});
  Value* frames = Column(b, is_padded ? op.Input("logits_length") : b.Length(logits, 0));
  Value* counts = Column(b, is_padded ? op.Input("labels_length") : b.Length(labels, 1));

  Value* states = b.Iota(b.Add(b.Mul(b.Length(labels, 1), 2), 1));
  Value* places = b.Div(states, 2);
  Value* classes =
      b.Where(b.Equal(b.Mul(places, 2), states), blank, LabelsAt(b, labels, counts, places, blank));
  // A blank may be left out, unless it divides two labels that are the same.
  Value* needs_blank = b.Or(b.Equal(classes, blank), b.Equal(classes, Shifted(b, classes, 2, blank)));
  Value* scores = b.Emit("LogSoftmax", {logits}, {{"axis", 2}});
  Value* logs =
      Advance(b, states, scores->dtype(), frames, b.Length(scores, 0), [&](Value* frame, Value* before) {
        Value* skipping = b.Where(needs_blank, kImpossible, Shifted(b, before, 2, kImpossible));
        return b.Add(LogOfSum(b, {before, Shifted(b, before, 1, kImpossible), skipping}),
                     Pick(b, b.Gather(scores, frame), classes, 1));
      });
  Value* last = b.Mul(counts, 2);
  Value* likelihood =
      LogOfSum(b, {Pick(b, logs, last, 1), Pick(b, Shifted(b, logs, 1, kImpossible), last, 1)});
  // Paddle gives 0 where the frames are too few for the labels.
  Value* is_repeat = b.And(b.And(needs_blank, b.Not(b.Equal(classes, blank))), b.Less(places, counts));
  Value* needed = b.Add(counts, b.Reduce("ReduceSum", b.Cast(is_repeat, DType::kInt64), {1}, true));
  return b.Where(b.Less(frames, needed), 0, b.Neg(likelihood));
}

// The transducer. A step either passes a frame with a blank or emits a label, so after n steps, state u is at
// frame n - u. As on Paddle's CPU, the input is taken to be logarithms of probabilities already.
Values Transducer(const Op& op, Builder& b) {
  op.Ignore({"fastemit_lambda"});     // It scales only the gradient.
  Value* scores = op.Input("input");  // Batch, frames, states, classes.
  const int64_t blank = op.Int("blank");
  Value* frames = Column(b, op.Input("input_lengths"));
  Value* counts = Column(b, op.Input("label_lengths"));
  Value* states = b.Iota(b.Length(scores, 2));
  Value* labels = b.Unsqueeze(LabelsAt(b, op.Input("label"), counts, states, blank), {1, 3});
  Value* of_blank = b.Gather(scores, b.Int(blank), 3);
  Value* of_label =
      b.Squeeze(Pick(b, scores, b.Expand(labels, b.Concat({b.ShapeOf(scores, 0, 3), b.Ints({1})})), 3), {3});
  Value* last_frame = b.Sub(frames, 1);
  const auto at = [&](Value* table, Value* frame) {
    return b.Squeeze(Pick(b, table, b.Unsqueeze(b.Min(b.Max(frame, 0), b.Max(last_frame, 0)), {1}), 1), {1});
  };
  // The last step is the blank that passes the last frame, after which no label can follow.
  Value* most_steps = b.Sub(b.Add(b.Length(scores, 1), b.Length(scores, 2)), 1);
  Value* logs =
      Advance(b, states, scores->dtype(), b.Add(frames, counts), most_steps, [&](Value* step, Value* before) {
        Value* frame = b.Sub(step, states);
        Value* emitting = b.Where(b.Less(frame, frames), b.Add(before, at(of_label, frame)), kImpossible);
        return LogOfSum(b, {b.Add(before, at(of_blank, frame)), Shifted(b, emitting, 1, kImpossible)});
      });
  return b.Neg(b.Squeeze(Pick(b, logs, counts, 1), {1}));
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"warpctc", Ctc},
    {"warprnnt", Transducer},
});

}  // namespace

Lowerings AlignmentLossLowerings() { return kLowerings; }

}  // namespace p2o
