#include "engine/decompose/rare_operands.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <unordered_set>

#include "engine/decompose/barriers.h"
#include "engine/ops/reshaping.h"

namespace p2o {

Values AsLess(const Node& node, Builder& b) {
  if (!IsFloat(node.input(0)->dtype())) return {};
  return b.Emit(node.Is("Greater") ? "Less" : "LessOrEqual", {node.input(1), node.input(0)});
}

Values BoundFirst(const Node& node, Builder& b) {
  if (node.inputs().size() != 2 || !IsFloat(node.output()->dtype())) return {};
  if (node.input(0)->constant || !node.input(1)->constant) return {};
  return b.Emit(node.op, {node.input(1), node.input(0)});
}

Values CompareWithZero(const Node& node, Builder& b) {
  Value* x = node.input(0);
  if (node.output()->dtype() != DType::kBool || x->dtype() == DType::kBool) return {};
  return b.Not(b.Equal(x, 0));
}

Values SlopeOfFullRank(const Node& node, Builder& b) {
  Value* x = node.input(0);
  Value* slope = node.input(1);
  if (!x->type.shape || x->rank() < 3 || slope->rank() != 1 || slope->dim(0) == 1) return {};
  return b.Emit("PRelu", {x, WithRank(b, slope, x->rank())});
}

Values BiasOfOne(const Node& node, Builder& b) {
  const double bias = node.Float("bias", 1);
  if (bias <= 0 || bias == std::floor(bias)) return {};
  const double beta = node.Float("beta", 0.75F);
  const Attributes attributes = {
      {"size", node.Int("size", 1)}, {"alpha", node.Float("alpha", 1e-4F) / bias}, {"beta", beta}};
  return b.Mul(b.Emit("LRN", node.inputs(), attributes), std::pow(bias, -beta));
}

Values GatherByExpanding(const Node& node, Builder& b) {
  Value* x = node.input(0);
  const Value* indices = node.input(1);
  if (!x->type.shape || !indices->constant || indices->constant->size() < 2) return {};
  const int64_t axis = x->Axis(node.Int("axis", 0));
  if (x->dim(axis) != 1) return {};
  std::vector<int64_t> shape = indices->constant->shape();
  shape.resize(shape.size() + x->rank() - axis - 1, 1);
  return b.Expand(b.Unsqueeze(x, Indices(axis, axis + indices->rank() - 1)), shape);
}

Values WholePartOfReals(const Node& node, Builder& b) {
  const Node* source = node.input(0)->producer();
  if (!source || !source->Is("Cast") || node.input(0)->dtype() != DType::kInt64) return {};
  Value* x = source->input(0);
  if (x->dtype() != DType::kFloat32 || node.output()->dtype() != DType::kFloat32) return {};
  // An integer has no -0.
  Value* whole = b.Where(b.Less(x, 0), b.Emit("Ceil", {x}), b.Emit("Floor", {x}));
  return b.Where(b.Equal(whole, 0), 0, whole);
}

Values AbsBySelecting(const Node& node, Builder& b) {
  Value* x = node.input(0);
  return b.Emit("Abs", {b.Where(b.Less(x, 0), b.Neg(x), x)});
}

Values ClipAtLargest(const Node& node, Builder& b) {
  if (node.Find<float>("clip")) return {};
  Attributes attributes = node.attributes;
  attributes.emplace_back("clip", FLT_MAX);
  return b.EmitMany(node.op, node.inputs(), attributes, node.outputs().size());
}

bool MayRunBackwards(const Node& range) {
  const Node* source = range.input(1)->producer();
  while (source && (source->Is("Reshape") || source->Is("Gather") || source->Is("Slice")))
    source = source->input(0)->producer();
  const bool counts_axis =
      range.input(0)->AsReal() == 0 && range.input(2)->AsReal() == 1 && source && source->Is("Shape");
  return IsInteger(range.output()->dtype()) && !counts_axis;
}

void EndAtStart(Node& range, Builder& b) {
  Value* start = range.input(0);
  Value* step = range.input(2);
  if (start->AsReal() == 0 && step->AsReal() > 0) {
    range.SetInput(1, b.Max(range.input(1), start));
    return;
  }
  Value* span = b.Sub(range.input(1), start);
  Value* goes_on = b.Less(0, b.Mul(span, b.Sub(1, b.Mul(b.Cast(b.Less(step, 0), span->dtype()), 2))));
  range.SetInput(1, b.Add(start, b.Mul(span, b.Cast(goes_on, span->dtype()))));
}

Values UniqueBySorting(const Node& node, Builder& b) {
  if (node.Int("sorted", 1) != 0) return {};
  const auto* axis = node.Find<int64_t>("axis");
  const Values sorted =
      b.EmitMany("Unique", node.inputs(), axis ? Attributes{{"axis", *axis}} : Attributes(), 4);
  Value* count = b.ShapeOf(sorted[1]);
  const Values firsts = b.EmitMany("TopK", {sorted[1], count}, {{"axis", 0}, {"largest", 0}}, 2);
  Value* ranks = b.Emit("ScatterElements", {firsts[1], firsts[1], b.Iota(count)});
  Values results = {b.Gather(sorted[0], firsts[1], axis ? *axis : 0), firsts[0], b.Gather(ranks, sorted[2]),
                    b.Gather(sorted[3], firsts[1])};
  results.resize(node.outputs().size());
  return results;
}

bool TakesConstantExpression(const Node& node) {
  constexpr size_t kMostVisited = 1000;
  std::vector<const Value*> pending = {node.input(0)};
  std::unordered_set<const Node*> visited;
  while (!pending.empty()) {
    const Value* x = pending.back();
    pending.pop_back();
    if (!x || x->constant) continue;
    const Node* source = x->producer();
    if (!source || !source->bodies.empty() || source->op.starts_with("Random") ||
        visited.size() > kMostVisited)
      return false;
    if (visited.insert(source).second) pending.append_range(source->inputs());
  }
  return true;
}

bool ReadsUnfoldedIntegers(const Node& node) {
  return node.input(0)->dtype() == DType::kInt64 && TakesConstantExpression(node);
}

void NeverUniqueOfNothing(Node& unique, Builder& b) {
  const auto* named_axis = unique.Find<int64_t>("axis");
  Value* x = named_axis ? unique.input(0) : b.AsVector(unique.input(0));
  const int64_t axis = named_axis ? x->Axis(*named_axis) : 0;
  if (x->dim(axis).is_number() && x->dim(axis) != 0) return;
  Value* length = b.Length(x, axis);
  const auto zeros = [&](int64_t count) { return b.Ints(std::vector<int64_t>(count, 0)); };
  Value* missing = b.Cast(b.Equal(length, 0), DType::kInt64);
  Value* padded =
      b.Emit("Pad", {x, b.Concat({zeros(x->rank() + axis), missing, zeros(x->rank() - axis - 1)})});
  Values results = b.EmitMany("Unique", padded, unique.attributes, unique.outputs().size());
  for (size_t i = 0; i < results.size(); ++i) {
    if (!unique.output(i)->uses().empty()) results[i] = b.Slice(results[i], {i == 0 ? axis : 0}, {0}, length);
  }
  ReplaceNode(unique, results);
}

void CutToIndices(Node& gather, Builder& b) {
  Value* x = gather.input(0);
  Value* indices = gather.input(1);
  if (!x->type.shape || !indices->type.shape) return;
  for (int64_t axis = 0; axis < x->rank(); ++axis) {
    if (axis != x->Axis(gather.Int("axis", 0)) && x->dim(axis) != indices->dim(axis))
      x = b.Slice(x, {axis}, {kToFront}, b.Length(indices, axis));  // One from 0 may be taken for needless.
  }
  gather.SetInput(0, x);
}

bool DropsAxisOfPowers(const Node& mean) {
  const Node* source = mean.input(0)->producer();
  return source && source->Is("Pow") && mean.Int("keepdims", 1) == 0 && mean.input(1) &&
         mean.input(1)->AsReal();
}

void MeanBySumming(Node& mean, Builder& b) {
  Value* x = mean.input(0);
  const int64_t axis = mean.input(1)->constant->Ints().front();
  Value* count = b.Cast(b.AsScalar(b.Length(x, axis)), x->dtype());
  ReplaceNode(mean, b.Div(Copied(b, b.Reduce("ReduceSum", x, {axis}, false)), count));
}

bool MayWeighNothing(const Node& softmax) {
  const Value* weights = softmax.output();
  if (!weights->type.shape || weights->rank() < 2 || weights->dim(-1).is_number()) return false;
  if (!weights->dim(-1).is_unknown() && weights->dim(-1) == weights->dim(-2)) return false;
  return std::ranges::any_of(weights->uses(), [](const Use& use) { return use.node->Is("MatMul"); });
}

void ReshapeToItself(Node& node, Builder& b) {
  Value* x = node.input(0);
  node.SetInput(0, b.Emit("Reshape", {x, b.ShapeOf(x)}, {{"allowzero", 1}}));
}

bool IsInSoftplus(const Node& sum) {
  const auto is_power = [](const Value* x) { return x->producer() && x->producer()->Is("Exp"); };
  return std::ranges::any_of(sum.inputs(), is_power) && (sum.input(0)->constant || sum.input(1)->constant) &&
         std::ranges::any_of(sum.output()->uses(), [](const Use& use) { return use.node->Is("Log"); });
}

void SubtractNegative(Node& sum, Builder& b) {
  const size_t constant = sum.input(0)->constant ? 0 : 1;
  ReplaceNode(sum, b.Emit("Sub", {sum.input(1 - constant), b.Neg(sum.input(constant))}));
}

bool RoundsToBfloat16(const Node& cast) {
  return cast.input(0)->dtype() == DType::kFloat32 && cast.output()->dtype() == DType::kBfloat16;
}

// Veltkamp's split, which leaves the upper 8 of the 24 bits. A number that would overflow in it stays.
void RoundBeforeCast(Node& cast, Builder& b) {
  Value* x = cast.input(0);
  Value* scaled = b.Mul(x, 65'537);
  cast.SetInput(0, b.Where(b.Less(b.Emit("Abs", {x}), 1e33), b.Sub(scaled, b.Sub(scaled, x)), x));
}

void RaiseThreshold(Node& suppression, Builder& b) {
  const Value* threshold = suppression.input(3);
  if (!threshold || !threshold->AsReal()) return;
  const float raised = std::max(std::nextafter(static_cast<float>(*threshold->AsReal()), FLT_MAX), FLT_MIN);
  suppression.SetInput(3, b.Reals({raised}, DType::kFloat32));
}

}  // namespace p2o
