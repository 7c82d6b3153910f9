// Losses and metrics that look up each sample's class.

#include "engine/ops/loss/families.h"
#include "engine/ops/loss/logistic.h"
#include "engine/ops/math/elementary.h"
#include "engine/ops/reshaping.h"

namespace p2o {
namespace {

Value* Sum(Builder& b, Value* x, int64_t axis) { return b.Reduce("ReduceSum", x, {axis}, true); }

// The operand "label" in the rank of the scores, whose classes are on `axis`.
Value* Labels(const Op& op, Builder& b, const Value* scores, int64_t axis) {
  Value* labels = b.Cast(op.Input("label"), DType::kInt64);
  return labels->rank() < scores->rank() ? b.Unsqueeze(labels, {axis}) : labels;
}

Value* Chosen(Builder& b, Value* scores, Value* labels, int64_t axis) {
  return b.Emit("GatherElements", {scores, labels}, {{"axis", scores->Axis(axis)}});
}

Value* IsLabelled(Builder& b, Value* scores, Value* labels) {
  return b.Equal(labels, b.Iota(b.Length(scores, -1)));
}

// Paddle puts -1e20 for the logarithm of 0.
Value* Surprise(Builder& b, Value* p) { return b.Neg(b.Clip(b.Emit("Log", {p}), -1e20, 1e20)); }

Values CrossEntropy(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  const int64_t ignored = op.Int("ignore_index");
  if (op.Bool("soft_label", false)) return Sum(b, b.Mul(op.Input("label"), Surprise(b, x)), -1);
  Value* labels = Labels(op, b, x, -1);
  Value* is_ignored = b.Equal(labels, ignored);
  Value* p = Chosen(b, x, b.Where(is_ignored, 0, labels), -1);
  Value* loss = b.Where(is_ignored, 0, Surprise(b, p));
  return {op.Input("label")->rank() < x->rank() ? b.Squeeze(loss, {-1}) : loss, b.Where(is_ignored, 0, p)};
}

Values NegativeLogLikelihood(const Op& op, Builder& b) {
  Value* x = op.Input("input");
  Value* labels = Labels(op, b, x, 1);
  Value* is_ignored = b.Equal(labels, op.Int("ignore_index"));
  labels = b.Where(is_ignored, 0, labels);
  Value* weights = op.IsTensor("weight") ? b.Gather(op.Input("weight"), labels) : b.Scalar(1, x->dtype());
  Value* losses = b.Where(is_ignored, 0, b.Neg(b.Mul(Chosen(b, x, labels, 1), weights)));
  const std::string_view reduction = op.Choice("reduction", {"mean", "none", "sum"});
  if (reduction == "none")
    return {op.Input("label")->rank() < x->rank() ? b.Squeeze(losses, {1}) : losses, b.Scalar(0, x->dtype())};
  const auto total = [&](Value* terms) { return b.Reduce("ReduceSum", terms, Indices(0, x->rank()), false); };
  Value* weight = total(b.Where(is_ignored, 0, weights));
  if (reduction == "sum") return {total(losses), weight};
  return {b.Div(total(losses), b.Where(b.Equal(weight, 0), 1, weight)), weight};
}

// Bayesian personalised ranking: the mean logistic loss of the label against each other class.
Values PairwiseRanking(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  Value* labels = Labels(op, b, x, -1);
  Value* losses = b.Emit("Softplus", {b.Sub(x, Chosen(b, x, labels, -1))});
  return b.Div(Sum(b, b.Where(IsLabelled(b, x, labels), 0, losses), -1),
               b.Cast(b.Sub(b.Length(x, -1), 1), x->dtype()));
}

Values DistanceToCentre(const Op& op, Builder& b) {
  op.Ignore({"center_update_rate", "cluster_num"});  // They concern the update of the centres.
  Value* offsets = b.Sub(AsMatrix(b, op.Input("x"), 1), b.Gather(op.Input("centers"), op.Vector("label")));
  return {b.Mul(Sum(b, b.Mul(offsets, offsets), 1), 0.5), offsets};
}

// ArcFace and its kin. The logits are cosines, and that of the label becomes cos(m1 * angle + m2) - m3.
Values MarginCrossEntropy(const Op& op, Builder& b) {
  if (op.Int("nranks") > 1)
    throw Unsupported("its classes are divided among several devices; export it with group=False");
  op.Ignore(
      {"return_softmax", "ring_id", "rank"});  // There is one device, and the kernel gives both results.
  const DType dtype = op.Input("logits")->dtype();
  Value* logits = AsWideFloat(b, op.Input("logits"));
  Value* labels = Labels(op, b, logits, -1);
  Value* target = Chosen(b, logits, labels, -1);
  if (const double factor = op.Float("margin1"), turn = op.Float("margin2"); factor != 1 || turn != 0)
    target = b.Emit("Cos", {b.Add(b.Mul(b.Emit("Acos", {target}), factor), turn)});
  logits = b.Where(IsLabelled(b, logits, labels), b.Sub(target, op.Float("margin3")), logits);
  Value* logs = b.Emit("LogSoftmax", {b.Mul(logits, op.Float("scale"))}, {{"axis", -1}});
  return {b.Cast(b.Emit("Exp", {logs}), dtype), b.Cast(b.Neg(Chosen(b, logs, labels, -1)), dtype)};
}

// For each sample, the inner nodes on the way to its class, and the turn at each. Negative nodes are padding.
struct Paths {
  Value* nodes;
  Value* turns;
};

// The classes are the leaves of a heap.
Paths DefaultPaths(const Op& op, Builder& b) {
  const int64_t classes = op.Int("num_classes");
  if (classes < 2 || classes > INT32_MAX) throw MalformedGraph("its number of classes is out of range");
  std::vector<int64_t> powers;
  for (int64_t power = 1; power < classes; power *= 2) powers.push_back(power);
  Value* leaves = b.Add(b.Unsqueeze(b.AsVector(op.Input("label")), {1}), classes);
  Value* below = b.Div(leaves, b.Ints(powers));
  Value* above = b.Div(below, 2);
  return {b.Sub(above, 1), b.Sub(below, b.Mul(above, 2))};
}

Paths GivenPaths(const Op& op, Builder& b) {
  op.Ignore({"label", "num_classes"});  // The paths say it all.
  Value* nodes = op.Input("path");
  Value* ends = b.Emit("CumSum", {b.Cast(b.Less(nodes, 0), DType::kInt64), b.Int(1)});
  return {b.Where(b.Equal(ends, 0), nodes, -1), b.Cast(op.Input("code"), DType::kBool)};
}

// Padding counts as a logit of 0, and so adds log(2).
Values HierarchicalSigmoid(const Op& op, Builder& b) {
  // These concern gradients and parameter servers.
  op.Ignore({"is_sparse", "remote_prefetch", "trainer_id", "height_sections", "epmap", "table_names"});
  Value* x = op.Input("x");
  const Paths paths = op.IsTensor("path") ? GivenPaths(op, b) : DefaultPaths(op, b);
  Value* is_padding = b.Less(paths.nodes, 0);
  Value* nodes = b.Where(is_padding, 0, paths.nodes);
  Value* logits =
      b.Reduce("ReduceSum", b.Mul(b.Gather(op.Input("w"), nodes), b.Unsqueeze(x, {1})), {2}, false);
  if (Value* bias = op.OptionalInput("bias")) logits = b.Add(logits, b.Gather(b.AsVector(bias), nodes));
  logits = b.Where(is_padding, 0, b.Clip(logits, -40, 40));
  return {Sum(b, LogisticLoss(b, logits, b.Cast(paths.turns, x->dtype())), 1), b.Emit("Softplus", {logits})};
}

// The share of the samples whose label is among their indices, then their number and that of all.
Values Accuracy(const Op& op, Builder& b) {
  op.Ignore({"x"});  // The scores only have the shape of the indices.
  Value* indices = op.Input("indices");
  Value* total = b.Length(indices, 0);
  Value* labels = b.Slice(b.AsVector(b.Cast(op.Input("label"), indices->dtype())), {0}, {0}, total);
  Value* hits = Any(b, b.Equal(indices, b.Unsqueeze(labels, {1})), {1});
  Value* correct = b.Reduce("ReduceSum", b.Cast(hits, DType::kInt32), {0}, false);
  total = b.AsScalar(total);
  return {b.Div(b.Cast(correct, DType::kFloat32), b.Max(b.Cast(total, DType::kFloat32), 1)), correct,
          b.Cast(total, DType::kInt32)};
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"accuracy", Accuracy},
    {"hsigmoid_loss", HierarchicalSigmoid},
    {"legacy.bpr_loss", PairwiseRanking},
    {"legacy.center_loss", DistanceToCentre},
    {"legacy.cross_entropy", CrossEntropy},
    {"margin_cross_entropy", MarginCrossEntropy},
    {"nll_loss", NegativeLogLikelihood},
});

}  // namespace

Lowerings ClassificationLossLowerings() { return kLowerings; }

}  // namespace p2o
