// Einstein sums become MatMul, Mul and ReduceSum. ONNX's Einsum does not broadcast a length of 1 as Paddle's
// does, and opset 11 and several vendors' compilers lack it.

#include <cctype>
#include <ranges>
#include <string>
#include <utility>

#include "engine/ops/gradient/chain_rule.h"
#include "engine/ops/linalg/families.h"
#include "engine/ops/linalg/matrices.h"
#include "engine/ops/reshaping.h"

namespace p2o {
namespace {

// A tensor with one label for each axis.
struct Term {
  Value* value;
  std::string labels;

  int64_t Axis(char label) const { return static_cast<int64_t>(labels.find(label)); }
  Dim dim(char label) const { return value->dim(Axis(label)); }
};

constexpr std::string_view kEllipsis = "...";

// The axes under an ellipsis get labels that are no letters, counted from the last so that they broadcast.
std::string SpellOut(std::string_view text, int64_t hidden_axes) {
  std::string labels(text);
  const size_t at = labels.find(kEllipsis);
  if (at != std::string::npos) labels.erase(at, kEllipsis.size());
  if (!std::ranges::all_of(labels, [](unsigned char c) { return std::isalpha(c); }))
    throw MalformedGraph(Format("{} is no list of labels", Quoted(text)));
  for (char label = 1; at != std::string::npos && label <= hidden_axes; ++label) labels.insert(at, 1, label);
  return labels;
}

std::string Among(std::string labels, std::string_view others) {
  std::erase_if(labels, [&](char label) { return !others.contains(label); });
  return labels;
}

std::string Without(std::string labels, std::string_view others) {
  std::erase_if(labels, [&](char label) { return others.contains(label); });
  return labels;
}

// Puts the axes in this order. A label that the term lacks gets a length of 1.
Value* Arranged(Builder& b, const Term& term, const std::string& labels) {
  std::vector<int64_t> order;
  std::vector<int64_t> added;
  for (const auto [axis, label] : std::views::enumerate(labels)) {
    if (term.labels.contains(label)) {
      order.push_back(term.Axis(label));
    } else {
      added.push_back(axis);
    }
  }
  return b.Unsqueeze(b.Transpose(term.value, order), added);
}

// Sums over every axis whose label is not in `kept`.
Term SummedTo(Builder& b, const Term& term, std::string_view kept) {
  std::vector<int64_t> axes;
  for (const char label : Without(term.labels, kept)) axes.push_back(term.Axis(label));
  return {b.Reduce("ReduceSum", term.value, axes, false), Among(term.labels, kept)};
}

// A label that occurs twice names a diagonal.
Term OnDiagonals(Builder& b, Term term) {
  for (int64_t axis = std::ssize(term.labels) - 1; axis > 0; --axis) {
    const int64_t first = term.Axis(term.labels[axis]);
    if (first == axis) continue;
    Value* is_diagonal = b.Equal(PositionsAlong(b, term.value, first), PositionsAlong(b, term.value, axis));
    term.value = b.Reduce("ReduceSum", b.Where(is_diagonal, term.value, 0), {axis}, false);
    term.labels.erase(axis, 1);
  }
  return term;
}

// Drops each axis of length 1 that is broadcast against `other`.
Term WithoutBroadcastAxes(Builder& b, const Term& term, const Term& other) {
  std::string dropped;
  std::vector<int64_t> axes;
  for (const char label : Among(term.labels, other.labels)) {
    if (term.dim(label) != 1 || other.dim(label) == 1) continue;
    dropped += label;
    axes.push_back(term.Axis(label));
  }
  return {b.Squeeze(term.value, axes), Without(term.labels, dropped)};
}

// A batch of matrices, whose rows and columns each merge some axes.
Value* AsMatrices(Builder& b, const Term& term, const std::string& batch, const std::string& rows,
                  const std::string& columns) {
  Value* x = Arranged(b, term, batch + rows + columns);
  x = MergeAxes(b, x, x->rank() - std::ssize(columns), x->rank());
  return MergeAxes(b, x, std::ssize(batch), x->rank() - 1);
}

Values Lengths(Builder& b, const Term& term, const std::string& labels) {
  Values lengths;
  for (const char label : labels) lengths.push_back(b.Length(term.value, term.Axis(label)));
  return lengths;
}

// Multiplies two terms, and sums over the labels that are not in `kept`.
Term Contracted(Builder& b, Term x, Term y, const std::string& kept) {
  x = WithoutBroadcastAxes(b, x, y);
  y = WithoutBroadcastAxes(b, y, x);
  x = SummedTo(b, x, kept + y.labels);
  y = SummedTo(b, y, kept + x.labels);
  const std::string summed = Without(x.labels, kept);
  if (summed.empty()) {
    const std::string labels = Among(kept, x.labels + y.labels);
    return {b.Mul(Arranged(b, x, labels), Arranged(b, y, labels)), labels};
  }
  // All the free axes of `x` but the last can pass through MatMul as a batch. Merging them would cost a
  // Reshape.
  const std::string x_only = Without(x.labels, y.labels);
  const std::string rows = x_only.substr(x_only.empty() ? 0 : x_only.size() - 1);
  const std::string shared = Among(Among(x.labels, y.labels), kept);
  const std::string batch = shared + Without(x_only, rows);
  const std::string columns = Without(y.labels, x.labels);
  Value* product = b.Emit("MatMul", {AsMatrices(b, x, batch, rows, summed),
                                     AsMatrices(b, y, shared.empty() ? "" : batch, summed, columns)});
  if (columns.size() > 1) {
    Values shape = b.Ints(std::vector<int64_t>(product->rank() - 1, 0));
    shape.append_range(Lengths(b, y, columns));
    product = b.Reshape(product, b.Concat(shape));
  }
  if (columns.empty()) product = b.Squeeze(product, {-1});
  if (rows.empty()) product = b.Squeeze(product, {std::ssize(batch)});
  return {product, batch + rows + columns};
}

// A label that occurs twice in the result spreads the values along a diagonal.
Value* SpreadOver(Builder& b, Value* x, const std::string& labels) {
  for (const auto [axis, label] : std::views::enumerate(labels)) {
    const auto first = static_cast<int64_t>(labels.find(label));
    if (first == axis) continue;
    x = b.Unsqueeze(x, {axis});
    Value* positions = b.Unsqueeze(b.Iota(b.Length(x, first)), Indices(1, x->rank() - axis));
    x = b.Where(b.Equal(PositionsAlong(b, x, first), positions), x, 0);
  }
  return x;
}

struct Equation {
  std::vector<Term> terms;
  std::string wanted;
};

Equation Parse(const Op& op) {
  const std::string equation = op.String("equation");
  const size_t arrow = equation.find("->");
  const Values operands = op.Inputs("x");
  const std::string_view left = std::string_view(equation).substr(0, arrow);
  // Paddle's Python layer splits a longer product into pairs.
  if (arrow == std::string::npos || operands.size() > 2 ||
      std::ranges::count(left, ',') + 1 != std::ssize(operands))
    throw MalformedGraph(
        Format("the equation {} does not fit {} operands", Quoted(equation), operands.size()));

  std::vector<Term> terms;
  std::string known;
  int64_t most_hidden = 0;
  for (Value* x : operands) {
    const size_t comma = left.find(',');
    const std::string_view text = terms.empty() ? left.substr(0, comma) : left.substr(comma + 1);
    const int64_t hidden = x->rank() - std::ssize(SpellOut(text, 0));
    const std::string labels = SpellOut(text, hidden);
    if (std::ssize(labels) != x->rank())
      throw MalformedGraph(Format("the labels {} do not fit {}", Quoted(text), ToString(x->type)));
    most_hidden = std::max(most_hidden, hidden);
    known += labels;
    terms.push_back({x, labels});
  }
  const std::string wanted = SpellOut(equation.substr(arrow + 2), most_hidden);
  if (!Without(wanted, known).empty())
    throw MalformedGraph(Format("the result of {} has a label that no operand has", Quoted(equation)));
  return {std::move(terms), wanted};
}

// The sum of one term, or of the product of two, with an axis for each label that differs.
Value* Evaluate(Builder& b, std::vector<Term> terms, const std::string& labels) {
  for (Term& term : terms) term = OnDiagonals(b, term);
  std::string kept;
  for (const char label : labels) kept += Without({label}, kept);
  return Arranged(
      b, terms.size() == 1 ? SummedTo(b, terms[0], kept) : Contracted(b, terms[0], terms[1], kept), kept);
}

Values Einsum(const Op& op, Builder& b) {
  const auto [terms, wanted] = Parse(op);
  return SpreadOver(b, Evaluate(b, terms, wanted), wanted);
}

// For each operand, the same sum with the result's gradient in that operand's place.
Values EinsumGradient(const Op& op, Builder& b) {
  const auto [terms, wanted] = Parse(op);
  Value* g = WithRank(b, op.Input("out_grad"), std::ssize(wanted));
  Values gradients;
  for (const Term& term : terms) {
    std::vector<Term> others = terms;
    others[gradients.size()] = {g, wanted};
    Value* like = OnDiagonals(b, term).value;
    Value* sum = SummedLike(b, Evaluate(b, others, term.labels), like);
    gradients.push_back(SpreadOver(b, b.Expand(sum, b.ShapeOf(like)), term.labels));
  }
  return gradients;
}

Values Trace(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  int64_t first = x->Axis(op.Int("axis1"));
  int64_t second = x->Axis(op.Int("axis2"));
  if (op.Bool("sorts_axes", false) && first > second) std::swap(first, second);
  Value* offsets = b.Sub(PositionsAlong(b, x, second), PositionsAlong(b, x, first));
  return b.Reduce("ReduceSum", b.Where(b.Equal(offsets, op.Int("offset")), x, 0), {first, second}, false);
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"einsum", Einsum},
    {"einsum_grad", EinsumGradient},
    {"trace", Trace},
});

}  // namespace

Lowerings EinsumLowerings() { return kLowerings; }

}  // namespace p2o
