#include "engine/decompose/recurrence.h"

#include <string>
#include <vector>

#include "engine/ops/reshaping.h"

namespace p2o {
namespace {

constexpr size_t kBias = 3;
constexpr size_t kLengths = 4;
constexpr size_t kFirstState = 5;
constexpr size_t kPeepholes = 7;

// One direction of a layer.
class Direction {
 public:
  Direction(const Node& node, Builder& b, int64_t index)
      : node_(node), b_(b), index_(index), is_lstm_(node.Is("LSTM")), hidden_(node.Int("hidden_size", 0)) {}

  // The hidden state at each step, and then each last state.
  Values Run() {
    Value* x = node_.input(0);
    Value* terms = b_.Emit("MatMul", {x, b_.Transpose(Own(1), {1, 0})});
    const Values biases = Own(kBias) ? b_.SplitEvenly(Own(kBias), 0, 2) : Values(2);
    if (biases[0]) terms = b_.Add(terms, biases[0]);
    Values initial(is_lstm_ ? 2 : 1);
    for (size_t i = 0; i < initial.size(); ++i) {
      initial[i] = Own(kFirstState + i);
      if (!initial[i]) initial[i] = b_.Full(b_.Concat({b_.Length(x, 1), b_.Ints({hidden_})}), 0, x->dtype());
    }
    const bool is_backward = index_ == 1 || node_.String("direction", "") == "reverse";
    Value* steps = b_.AsScalar(b_.Length(x, 0));
    Value* lengths = node_.input(kLengths);
    if (lengths) lengths = b_.Unsqueeze(b_.Cast(lengths, DType::kInt64), {1});
    Values results = b_.Loop(steps, nullptr, initial, [&](Value* pass, const Values& states) {
      Value* time = is_backward ? b_.Sub(b_.Sub(steps, 1), pass) : pass;
      Value* row = b_.Gather(terms, time);
      Values next = Step(row, states, biases[1]);
      if (!lengths) return LoopStep{.carried = next, .scanned = next[0]};
      Value* is_inside = b_.Less(time, lengths);
      Value* shown = b_.Where(is_inside, next[0], 0);
      for (size_t i = 0; i < next.size(); ++i) next[i] = b_.Where(is_inside, next[i], states[i]);
      return LoopStep{.carried = next, .scanned = shown};
    });
    Value* history = results.back();
    results.pop_back();
    results.insert(results.begin(), is_backward ? b_.Slice(history, {0}, {-1}, {kToFront}, {-1}) : history);
    return results;
  }

 private:
  // This direction's part of an operand, or null.
  Value* Own(size_t slot) {
    return node_.input(slot) ? b_.Gather(node_.input(slot), b_.Int(index_)) : nullptr;
  }

  // The lowerings use Affine only as the identity.
  Value* Activate(int64_t which, Value* x) {
    const auto* names = node_.Find<std::vector<std::string>>("activations");
    const int64_t count = is_lstm_ ? 3 : node_.Is("GRU") ? 2 : 1;
    if (!names) return b_.Emit(which == 0 && count > 1 ? "Sigmoid" : "Tanh", {x});
    const std::string& name = names->at(index_ * count + which);
    return name == "Affine" ? x : b_.Emit(name, {x});
  }

  Value* Rows(Value* x, int64_t first, int64_t end) {
    return b_.Slice(x, {0}, {first * hidden_}, {end * hidden_});
  }

  // The state times the recurrent weights of these gates.
  Value* Recurrent(Value* state, Value* bias, int64_t first, int64_t end) {
    Value* product = b_.Emit("MatMul", {state, b_.Transpose(Rows(Own(2), first, end), {1, 0})});
    return bias ? b_.Add(product, Rows(bias, first, end)) : product;
  }

  Values Step(Value* row, const Values& states, Value* bias) {
    if (is_lstm_) return LstmStep(row, states, bias);
    if (node_.Is("GRU")) return GruStep(row, states[0], bias);
    return Activate(0, b_.Add(row, Recurrent(states[0], bias, 0, 1)));
  }

  // The gates are input, output, forget, candidate.
  Values LstmStep(Value* row, const Values& states, Value* bias) {
    const Values sums = b_.SplitEvenly(b_.Add(row, Recurrent(states[0], bias, 0, 4)), 1, 4);
    Value* peepholes = Own(kPeepholes);
    const auto gate = [&](int64_t i, Value* cell) {
      return Activate(0, peepholes ? b_.Add(sums[i], b_.Mul(cell, Rows(peepholes, i, i + 1))) : sums[i]);
    };
    Value* kept = b_.Mul(gate(2, states[1]), states[1]);
    Value* admitted = gate(0, states[1]);
    Value* cell = b_.Add(kept, b_.Mul(admitted, Activate(1, sums[3])));
    Value* shown = Activate(2, cell);
    return {b_.Mul(gate(1, cell), shown), cell};
  }

  // The gates are update, reset, candidate.
  Values GruStep(Value* row, Value* state, Value* bias) {
    const Values parts = b_.Split(row, 1, {2 * hidden_, hidden_});
    const Values gates = b_.SplitEvenly(Activate(0, b_.Add(parts[0], Recurrent(state, bias, 0, 2))), 1, 2);
    Value* recalled = node_.Int("linear_before_reset", 0) != 0
                          ? b_.Mul(gates[1], Recurrent(state, bias, 2, 3))
                          : Recurrent(b_.Mul(gates[1], state), bias, 2, 3);
    Value* candidate = Activate(1, b_.Add(parts[1], recalled));
    Value* kept = b_.Mul(gates[0], state);
    return b_.Add(b_.Mul(b_.Sub(1, gates[0]), candidate), kept);
  }

  const Node& node_;
  Builder& b_;
  int64_t index_;
  bool is_lstm_;
  int64_t hidden_;
};

}  // namespace

Values RecurrenceInLoop(const Node& node, Builder& b) {
  std::vector<Values> directions;
  const int64_t count = node.input(1)->FixedDim(0);
  directions.reserve(count);
  for (int64_t index = 0; index < count; ++index) directions.push_back(Direction(node, b, index).Run());
  Values results;
  for (size_t slot = 0; slot < node.outputs().size(); ++slot) {
    Values parts;
    for (const Values& direction : directions) parts.push_back(direction[slot]);
    results.push_back(Stacked(b, parts, slot == 0 ? 1 : 0));
  }
  return results;
}

Values WithInitialState(const Node& node, Builder& b) {
  if (node.input(kFirstState)) return {};
  Value* x = node.input(0);
  Values inputs = node.inputs();
  inputs.resize(std::max(inputs.size(), kFirstState + 1));
  Value* shape = b.Concat({b.Length(node.input(1), 0), b.Length(x, 1), b.Ints({node.Int("hidden_size", 0)})});
  inputs[kFirstState] = b.Full(shape, 0, x->dtype());
  return b.EmitMany(node.op, inputs, node.attributes, node.outputs().size());
}

}  // namespace p2o
