#include "engine/ops/exact_tails.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <unordered_map>
#include <utility>

#include "engine/graph/builder.h"
#include "engine/ops/detection/ragged.h"

namespace p2o {
namespace {

// What becomes of a value's smallest digits. Each includes the one before.
enum class Need : uint8_t { kNone, kRatios, kTiniest, kLogarithm };

// Between this and 1 minus this, an error of 1e-7 is ordinary rounding.
constexpr double kTail = 1e-3;

constexpr auto kComparisons =
    std::to_array<std::string_view>({"Equal", "Greater", "GreaterOrEqual", "Less", "LessOrEqual"});

template <size_t N>
bool IsAmong(const Node& node, const std::array<std::string_view, N>& ops) {
  return node.domain.empty() && std::ranges::contains(ops, node.op);
}

bool Magnifies(const Node& node) {
  static constexpr auto kAlways = std::to_array<std::string_view>(
      {"ArgMax", "ArgMin", "Ceil", "Floor", "Hardmax", "Reciprocal", "Sign", "Sqrt", "TopK", "Unique"});
  const auto has_number = [&](const auto& test) {
    return std::ranges::any_of(node.inputs(), [&](const Value* x) {
      const std::optional<double> number = x->AsReal();
      return number && test(std::abs(*number));
    });
  };
  if (IsAmong(node, kComparisons))
    return !has_number([](double x) { return x >= kTail && std::abs(x - 1) >= kTail; });
  if (node.Is("Mul")) return has_number([](double x) { return x > 1 / kTail; });
  if (node.Is("Div")) return std::abs(node.input(1)->AsReal().value_or(0)) < kTail;
  if (node.Is("Pow")) return node.input(1)->AsReal().value_or(0) < 1;
  if (node.Is("Cast")) return !IsFloat(node.output()->dtype());
  return IsAmong(node, kAlways) || node.op == kStableTopK;
}

// The operand for which a node tells 0 from the tiniest number, if any.
Value* TestedForZero(const Node& node) {
  static constexpr auto kAlways = std::to_array<std::string_view>({"Ceil", "Reciprocal", "Sign"});
  if (node.Is("Div")) return node.input(1);
  if (IsAmong(node, kComparisons) && node.input(0)->AsReal() == 0) return node.input(1);
  const bool tests = IsAmong(node, kAlways) ||
                     (IsAmong(node, kComparisons) && node.input(1)->AsReal() == 0) ||
                     (node.Is("Cast") && node.output()->dtype() == DType::kBool) ||
                     (node.Is("Pow") && node.input(1)->AsReal().value_or(0) < 0);
  return tests ? node.input(0) : nullptr;
}

// What a node needs of its operands, given the need of a result.
Need OfOperands(const Node& node, Need need) {
  // These give nothing small for a small operand.
  static constexpr auto kEnds = std::to_array<std::string_view>(
      {"BatchNormalization", "Cos", "Exp", "GRU", "HardSigmoid", "InstanceNormalization", "LSTM",
       "LayerNormalization", "LogSoftmax", "RNN", "Sigmoid", "Softmax", "Softplus"});
  static constexpr auto kLayers =
      std::to_array<std::string_view>({"Conv", "ConvTranspose", "Gemm", "MatMul"});
  if (!node.domain.empty() || IsAmong(node, kEnds)) return Need::kNone;
  if (!IsAmong(node, kLayers) || (!node.input(0)->constant && !node.input(1)->constant)) return need;
  // Weights drown the small terms, unless they were made to be fed to a logarithm, as a mixture's are.
  return need == Need::kLogarithm ? Need::kRatios : Need::kNone;
}

// Follows the needs against the flow of data. A value is visited at most once for each.
class Needs {
 public:
  explicit Needs(Graph& graph) {
    ForEachNode(graph, [&](const Node& node) {
      if (!node.bodies.empty()) Link(node);
      if (node.inputs().empty() || !node.input(0) || !IsFloat(node.input(0)->dtype())) return;
      if (node.Is("Log")) Raise(node.inputs(), Need::kLogarithm);
      if (Magnifies(node)) Raise(node.inputs(), Need::kRatios);
      Raise(TestedForZero(node), Need::kTiniest);
    });
    while (!pending_.empty()) {
      const Value* value = pending_.back();
      pending_.pop_back();
      if (const auto linked = sources_.find(value); linked != sources_.end()) {
        Raise(linked->second, Of(value));
      } else if (const Node* node = value->producer()) {
        Raise(node->inputs(), OfOperands(*node, Of(value)));
      }
    }
  }

  Need Of(const Value* value) const {
    const auto found = needs_.find(value);
    return found == needs_.end() ? Need::kNone : found->second;
  }

 private:
  void Link(const Node& node) {
    const bool is_loop = node.Is("Loop");
    for (const auto& body : node.bodies) {
      for (size_t i = 0; i < node.outputs().size(); ++i) {
        Value* result = body->outputs().at(is_loop ? i + 1 : i);
        sources_[node.output(i)].push_back(result);
        if (!is_loop || i + 2 >= body->inputs.size()) continue;
        sources_[node.output(i)].push_back(node.input(i + 2));
        sources_[body->inputs[i + 2]] = {node.input(i + 2), result};
      }
    }
  }

  void Raise(const Values& values, Need need) {
    for (const Value* value : values) {
      if (!value || value->constant || !IsFloat(value->dtype()) || need <= Of(value)) continue;
      needs_[value] = need;
      pending_.push_back(value);
    }
  }

  std::unordered_map<const Value*, Values> sources_;  // For the values that enter or leave a body.
  std::unordered_map<const Value*, Need> needs_;
  std::vector<const Value*> pending_;
};

Value* ExactSigmoid(const Node& node, Builder& b) {
  return b.Div(1, b.Add(b.Emit("Exp", {b.Neg(node.input(0))}), 1));
}

Value* RoundedSoftplus(const Node& node, Builder& b) {
  Value* x = node.input(0);
  Value* bend = b.Emit("Log", {b.Add(b.Emit("Exp", {b.Neg(b.Emit("Abs", {x}))}), 1)});
  return b.Add(b.Emit("Relu", {x}), bend);
}

Value* FlooredSoftmax(const Node& node, Builder& b) {
  Value* x = node.input(0);
  Value* shifted = b.Sub(x, b.Reduce("ReduceMax", x, {node.Int("axis", -1)}, true));
  return b.Emit("Softmax", {b.Clip(shifted, -64, 0)}, node.attributes);
}

struct Tail {
  std::string_view op;
  Need shows_in;
  Value* (*formula)(const Node&, Builder&);
};

constexpr auto kTails = std::to_array<Tail>({
    {"Sigmoid", Need::kRatios, ExactSigmoid},
    {"Softmax", Need::kTiniest, FlooredSoftmax},
    {"Softplus", Need::kRatios, RoundedSoftplus},
});

}  // namespace

void SpellOutTails(Model& model) {
  std::vector<std::pair<Node*, const Tail*>> found;
  ForEachNode(model.graph(), [&](Node& node) {
    const auto* tail = std::ranges::find_if(kTails, [&](const Tail& each) { return node.Is(each.op); });
    // Half precision ends before the tails begin.
    if (tail != kTails.end() && ByteSize(node.output()->dtype()) >= 4) found.emplace_back(&node, tail);
  });
  if (found.empty()) return;
  const Needs needs(model.graph());
  for (const auto& [node, tail] : found) {
    if (needs.Of(node->output()) < tail->shows_in) continue;
    Builder b(model, *node);
    ReplaceNode(*node, tail->formula(*node, b));
  }
}

}  // namespace p2o
