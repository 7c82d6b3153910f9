// Losses that compare each element with its own label.

#include <cfloat>
#include <cmath>

#include "engine/ops/loss/families.h"
#include "engine/ops/loss/logistic.h"
#include "engine/ops/math/elementary.h"
#include "engine/ops/reshaping.h"

namespace p2o {
namespace {

Value* Log(Builder& b, Value* x) { return b.Emit("Log", {x}); }
Value* Abs(Builder& b, Value* x) { return b.Emit("Abs", {x}); }
Value* Total(Builder& b, Value* x) { return b.Reduce("ReduceSum", x, Indices(0, x->rank()), false); }
Value* Mean(Builder& b, Value* x) { return b.Div(Total(b, x), b.Cast(b.Emit("Size", {x}), x->dtype())); }

// -1 and 1, from labels of 0 and 1.
Value* Signs(Builder& b, Value* labels) { return b.Sub(b.Mul(labels, 2), 1); }

Value* CrossEntropy(Builder& b, Value* label, Value* log_of_true, Value* log_of_false) {
  return b.Sub(b.Mul(b.Sub(label, 1), log_of_false), b.Mul(label, log_of_true));
}

Values BinaryCrossEntropy(const Op& op, Builder& b) {
  Value* p = op.Input("input");
  return CrossEntropy(b, op.Input("label"), b.Max(Log(b, p), -100), b.Max(Log(b, b.Sub(1, p)), -100));
}

Values LogLoss(const Op& op, Builder& b) {
  Value* p = op.Input("input");
  const double epsilon = op.Float("epsilon");
  return CrossEntropy(b, op.Input("label"), Log(b, b.Add(p, epsilon)), Log(b, b.Add(b.Sub(1, p), epsilon)));
}

Values CrossEntropyOfLogits(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  Value* label = op.Input("label");
  const bool is_old = op.Bool("weighs_only_the_logarithm", false);
  Value* loss = LogisticLoss(b, x, label);
  if (Value* weight = op.OptionalInput("pos_weight")) {
    Value* weighed = b.Emit("Softplus", {b.Neg(is_old ? Abs(b, x) : x)});
    loss = b.Add(loss, b.Mul(weighed, b.Sub(weight, 1)));
  }
  const int64_t ignored = op.Int("ignore_index");
  loss = b.Where(b.Equal(Truncate(b, label), ignored), 0, loss);
  if (!op.Bool("normalize")) return loss;
  return b.Div(loss, Total(b, b.Cast(b.Greater(Abs(b, b.Sub(label, ignored)), 1e-6), x->dtype())));
}

// Class c is column c - 1. A label of 0 is the background, and -1 is ignored.
Values FocalLoss(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  Value* label = b.Cast(op.Input("label"), DType::kInt64);
  const double alpha = op.Float("alpha");
  const double gamma = op.Float("gamma");
  Value* p = b.Emit("Sigmoid", {x});
  Value* if_true = b.Mul(
      b.Mul(b.Pow(b.Sub(1, p), gamma), b.Min(b.Emit("Softplus", {b.Neg(x)}), -std::log(FLT_MIN))), alpha);
  Value* if_false = b.Mul(b.Mul(b.Pow(p, gamma), b.Emit("Softplus", {x})), 1 - alpha);
  Value* loss = b.Where(b.Equal(b.Sub(label, 1), b.Iota(b.Length(x, 1))), if_true,
                        b.Where(b.Equal(label, -1), 0, if_false));
  return b.Div(loss, b.Max(op.Scalar("fg_num", x->dtype()), 1));
}

// A label below 0 tells only whether there was a click. Any other is the click plus the teacher's score.
Values TeacherStudent(const Op& op, Builder& b) {
  op.Ignore({"soft_max_up_bound", "soft_max_lower_bound"});  // Only the gradient has these bounds.
  Value* x = op.Input("x");
  Value* label = op.Input("label");
  return b.Where(b.Less(label, 0), LogisticLoss(b, x, b.Cast(b.GreaterOrEqual(label, -1), x->dtype())),
                 b.Add(LogisticLoss(b, x, label), b.Emit("Softplus", {x})));
}

Values Divergence(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  Value* target = op.Input("label");
  Value* terms = op.Bool("log_target", false)
                     ? b.Mul(b.Emit("Exp", {target}), b.Sub(target, x))
                     : b.Where(b.LessOrEqual(target, 0), 0, b.Mul(target, b.Sub(Log(b, target), x)));
  const std::string_view reduction = op.Choice("reduction", {"mean", "none", "sum", "batchmean"});
  if (reduction == "none") return terms;
  if (reduction == "mean") return Mean(b, terms);
  Value* sum = Total(b, terms);
  if (reduction == "sum" || x->rank() == 0) return sum;
  return b.Div(sum, b.Cast(b.AsScalar(b.Length(x, 0)), x->dtype()));
}

// A parabola up to `knee`, and from there its tangent.
Value* HuberCurve(Builder& b, Value* x, double knee) {
  Value* size = Abs(b, x);
  return b.Where(b.LessOrEqual(size, knee), b.Mul(b.Mul(x, x), 0.5), b.Mul(b.Sub(size, knee / 2), knee));
}

Values Huber(const Op& op, Builder& b) {
  Value* residual = b.Sub(op.Input("label"), op.Input("input"));
  return {HuberCurve(b, residual, op.Float("delta")), residual};
}

// One sum for each sample.
Values SmoothL1(const Op& op, Builder& b) {
  const double steepness = op.Float("sigma") * op.Float("sigma");
  Value* difference = b.Sub(op.Input("x"), op.Input("y"));
  op.Ignore({"inside_weight", "outside_weight"});  // One without the other is not used.
  const bool is_weighed = op.IsTensor("inside_weight") && op.IsTensor("outside_weight");
  if (is_weighed) difference = b.Mul(difference, op.Input("inside_weight"));
  Value* terms = b.Mul(HuberCurve(b, difference, 1 / steepness), steepness);
  if (is_weighed) terms = b.Mul(terms, op.Input("outside_weight"));
  return {b.Reduce("ReduceSum", AsMatrix(b, terms, 1), {1}, true), difference};
}

Values Hinge(const Op& op, Builder& b) {
  return b.Emit("Relu", {b.Sub(1, b.Mul(op.Input("logits"), Signs(b, op.Input("labels"))))});
}

Values ModifiedHuber(const Op& op, Builder& b) {
  Value* margin = b.Mul(op.Input("x"), Signs(b, op.Input("y")));
  Value* hinge = b.Emit("Relu", {b.Sub(1, margin)});
  return {b.Where(b.Less(margin, -1), b.Mul(margin, -4), b.Mul(hinge, hinge)), margin};
}

Values Rank(const Op& op, Builder& b) {
  return LogisticLoss(b, b.Sub(op.Input("left"), op.Input("right")), op.Input("label"));
}

Values MarginRank(const Op& op, Builder& b) {
  Value* lead = b.Mul(op.Input("label"), b.Sub(op.Input("x1"), op.Input("x2")));
  Value* loss = b.Emit("Relu", {b.Sub(op.Float("margin"), lead)});
  return {loss, b.Cast(b.Greater(loss, 0), loss->dtype())};
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"bce_loss", BinaryCrossEntropy},
    {"hinge_loss", Hinge},
    {"huber_loss", Huber},
    {"kldiv_loss", Divergence},
    {"legacy.margin_rank_loss", MarginRank},
    {"legacy.modified_huber_loss", ModifiedHuber},
    {"legacy.rank_loss", Rank},
    {"legacy.sigmoid_focal_loss", FocalLoss},
    {"legacy.smooth_l1_loss", SmoothL1},
    {"legacy.teacher_student_sigmoid_loss", TeacherStudent},
    {"log_loss", LogLoss},
    {"sigmoid_cross_entropy_with_logits", CrossEntropyOfLogits},
});

}  // namespace

Lowerings PointwiseLossLowerings() { return kLowerings; }

}  // namespace p2o
