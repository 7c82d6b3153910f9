// Paddle 1's recurrent operators, for one sequence. Their input is [time, gates * hidden], already multiplied
// by the input weights. Where ONNX's LSTM or GRU cannot say the same, they are a Loop.

#include "engine/ops/sequence/families.h"

namespace p2o {
namespace {

// In the order of gru_unit's codes. ONNX's recurrent operators spell the identity as Affine.
constexpr auto kActivations = std::to_array<std::string_view>({"Affine", "Sigmoid", "Tanh", "Relu"});

std::string_view ReadActivation(const Op& op, std::string_view name) {
  const std::string_view choice = op.Choice(name, {"identity", "sigmoid", "tanh", "relu"});
  if (choice == "identity") return "Affine";
  if (choice == "relu") return "Relu";
  return choice == "sigmoid" ? "Sigmoid" : "Tanh";
}

Value* Activate(Builder& b, std::string_view activation, Value* x) {
  return activation == "Affine" ? x : b.Emit(activation, {x});
}

Value* MatMul(Builder& b, Value* x, Value* y) { return b.Emit("MatMul", {x, y}); }

Value* Columns(Builder& b, Value* x, int64_t first, int64_t count, int64_t width) {
  return b.Slice(x, {-1}, {first * width}, {(first + count) * width});
}

// One of ONNX's gates, as one of Paddle's.
struct Gate {
  int64_t place;
  bool is_negated = false;
};

using Gates = std::vector<Gate>;

Value* InOnnxOrder(Builder& b, Value* x, const Gates& gates, int64_t hidden) {
  Values parts;
  for (const Gate gate : gates) {
    Value* part = b.Slice(x, {0}, {gate.place * hidden}, {(gate.place + 1) * hidden});
    parts.push_back(gate.is_negated ? b.Mul(part, -1) : part);
  }
  return b.Unsqueeze(b.Concat(parts), {0});
}

struct Projection {
  Value* x;
  Value* weight;  // [gates * hidden, features]
  Value* bias;    // [gates * hidden]
};

// ONNX's operators multiply by the input weights themselves. They take over those of the layer before, if it
// is a plain one, and otherwise get the identity.
Projection FindProjection(Builder& b, Value* input, int64_t width) {
  const auto has_weight = [&](const Node* node, std::string_view op, int64_t rank) {
    return node && node->Is(op) && node->input(1)->constant && node->input(1)->rank() == rank &&
           node->input(1)->dim(-1) == width && node->input(0)->type.shape && node->input(0)->rank() == 2;
  };
  Value* bias = b.Full({width}, 0, input->dtype());
  if (const Node* sum = input->producer(); has_weight(sum, "Add", 1) && sum->input(0)->dim(1) == width) {
    bias = sum->input(1);
    input = sum->input(0);
  }
  if (const Node* product = input->producer(); has_weight(product, "MatMul", 2))
    return {product->input(0), b.Transpose(product->input(1), {1, 0}), bias};
  return {input, b.Cast(b.Equal(b.Unsqueeze(b.Iota(width), {1}), b.Iota(width)), input->dtype()), bias};
}

struct Layer {
  std::string_view onnx;
  Gates gates;
  std::vector<std::string> activations;
  Value* weight;  // [hidden, gates * hidden]
  Value* bias;    // [gates * hidden]
  Values rest;    // ONNX's operands after the lengths.
};

Value* EmitLayer(const Op& op, Builder& b, const Layer& layer) {
  const int64_t hidden = layer.weight->FixedDim(0);
  const Projection projection = FindProjection(b, op.Input("input"), layer.weight->FixedDim(1));
  const auto reorder = [&](Value* x) { return InOnnxOrder(b, x, layer.gates, hidden); };
  Values inputs = {b.Unsqueeze(projection.x, {1}), reorder(projection.weight),
                   reorder(b.Transpose(layer.weight, {1, 0})),
                   b.Concat({reorder(projection.bias), reorder(layer.bias)}, 1), nullptr};
  for (Value* x : layer.rest) inputs.push_back(x);
  Attributes attributes = {{"hidden_size", hidden},
                           {"direction", op.Bool("is_reverse") ? "reverse" : "forward"},
                           {"activations", layer.activations}};
  if (const auto identities = std::ranges::count(layer.activations, "Affine"); identities > 0) {
    attributes.emplace_back("activation_alpha", std::vector<float>(identities, 1));
    attributes.emplace_back("activation_beta", std::vector<float>(identities, 0));
  }
  return b.Squeeze(b.Emit(layer.onnx, inputs, std::move(attributes)), {1, 2});
}

// Gives each state at every step. `step` gets a row of the input and the states, all with a first axis of 1.
Values Unroll(const Op& op, Builder& b, Value* input, const Values& initial,
              const std::function<Values(Value*, const Values&)>& step) {
  const auto in_order = [&](Value* x) {
    return op.Bool("is_reverse") ? b.Slice(x, {0}, {-1}, {kToFront}, {-1}) : x;
  };
  input = in_order(input);
  const Values outputs = b.Loop(b.Length(input, 0), nullptr, initial, [&](Value* t, const Values& states) {
    const Values next = step(b.Gather(input, b.AsVector(t)), states);
    return LoopStep{.carried = next, .scanned = next};
  });
  Values histories;
  for (Value* history : std::span(outputs).subspan(initial.size()))
    histories.push_back(in_order(b.Squeeze(history, {1})));
  return histories;
}

Value* InitialState(const Op& op, Builder& b, std::string_view name, int64_t width) {
  return op.IsTensor(name) ? b.Reshape(op.Input(name), {1, width})
                           : b.Full({1, width}, 0, op.Input("input")->dtype());
}

Value* OnnxState(const Op& op, Builder& b, std::string_view name) {
  return op.IsTensor(name) ? b.Reshape(op.Input(name), {1, 1, -1}) : nullptr;
}

Value* Limit(Builder& b, Value* x, double limit) { return limit > 0 ? b.Clip(x, -limit, limit) : x; }

// The gates are candidate, input, forget, output. The bias goes on with the peepholes of the last three.
// `lstmp` is the same with its hidden state projected.
Values Lstm(const Op& op, Builder& b) {
  Value* weight = op.Input("weight");
  Value* projection = op.OptionalInput("proj_weight");
  const int64_t hidden = weight->FixedDim(1) / 4;
  Value* bias = b.AsVector(op.Input("bias"));
  const bool peeps = op.Bool("use_peepholes");
  const auto peephole = [&](int64_t gate) { return Columns(b, bias, 3 + gate, 1, hidden); };
  const std::string_view gate = ReadActivation(op, "gate_activation");
  const std::string_view candidate = ReadActivation(op, "candidate_activation");
  const std::string_view squash = ReadActivation(op, "cell_activation");
  if (!projection && !op.IsResultUsed(1)) {
    Value* peepholes = peeps ? b.Unsqueeze(b.Concat({peephole(1), peephole(3), peephole(2)}), {0}) : nullptr;
    return EmitLayer(op, b,
                     {.onnx = "LSTM",
                      .gates = {{1}, {3}, {2}, {0}},
                      .activations = {std::string(gate), std::string(candidate), std::string(squash)},
                      .weight = weight,
                      .bias = bias,
                      .rest = {OnnxState(op, b, "h0"), OnnxState(op, b, "c0"), peepholes}});
  }
  // Paddle applies the cell's activation in the place of any other that the projection asks for.
  const std::string_view projected = ReadActivation(op, "proj_activation") == "Affine" ? "Affine" : squash;
  const Values initial = {InitialState(op, b, "h0", weight->FixedDim(0)), InitialState(op, b, "c0", hidden)};
  return Unroll(op, b, b.Add(op.Input("input"), Columns(b, bias, 0, 4, hidden)), initial,
                [&](Value* x, const Values& states) {
                  const Values sums = b.SplitEvenly(b.Add(x, MatMul(b, states[0], weight)), 1, 4);
                  const auto open = [&](int64_t i, Value* cell) {
                    return Activate(b, gate, peeps ? b.Add(sums[i], b.Mul(cell, peephole(i))) : sums[i]);
                  };
                  Value* added = b.Mul(Activate(b, candidate, sums[0]), open(1, states[1]));
                  Value* cell =
                      Limit(b, b.Add(added, b.Mul(states[1], open(2, states[1]))), op.Float("cell_clip", 0));
                  Value* shown = Activate(b, squash, cell);
                  Value* h = b.Mul(open(3, cell), shown);
                  if (projection)
                    h = Limit(b, Activate(b, projected, MatMul(b, h, projection)), op.Float("proj_clip", 0));
                  return Values{h, cell};
                });
}

// The gates are input, forget, output, candidate.
Values LstmUnit(const Op& op, Builder& b) {
  const Values sums = b.SplitEvenly(op.Input("x"), 1, 4);
  Value* kept = b.Mul(op.Input("c_prev"), b.Emit("Sigmoid", {b.Add(sums[1], op.Float("forget_bias"))}));
  Value* input_gate = b.Emit("Sigmoid", {sums[0]});
  Value* cell = b.Add(kept, b.Mul(input_gate, b.Emit("Tanh", {sums[3]})));
  Value* output_gate = b.Emit("Sigmoid", {sums[2]});
  return {cell, b.Mul(output_gate, b.Emit("Tanh", {cell}))};
}

struct GruCell {
  int64_t hidden;
  Value* gate_weight;  // For the update and reset gates.
  Value* candidate_weight;
  Value* bias;
  bool update_keeps;  // The update gate weighs the old state, as in ONNX, rather than the candidate.
  std::string_view gate;
  std::string_view candidate;
};

// The weight says it is [hidden, 3 * hidden], but holds its two matrices one after the other.
GruCell ReadGruCell(const Op& op, Builder& b, std::string_view gate, std::string_view candidate) {
  Value* weight = op.Input("weight");
  const int64_t hidden = weight->FixedDim(0);
  Value* rows = b.Reshape(weight, {-1, hidden});
  return {
      .hidden = hidden,
      .gate_weight = b.Reshape(b.Slice(rows, {0}, {0}, {2 * hidden}), {hidden, -1}),
      .candidate_weight = b.Slice(rows, {0}, {2 * hidden}, {kToEnd}),
      .bias = op.IsTensor("bias") ? b.AsVector(op.Input("bias")) : b.Full({3 * hidden}, 0, weight->dtype()),
      .update_keeps = op.Bool("origin_mode"),
      .gate = gate,
      .candidate = candidate};
}

// The three gates, the state after the reset gate, and the next state.
Values GruStep(Builder& b, const GruCell& cell, Value* x, Value* h) {
  x = b.Add(x, cell.bias);
  Value* recurrent = MatMul(b, h, cell.gate_weight);
  Value* gates = Activate(b, cell.gate, b.Add(Columns(b, x, 0, 2, cell.hidden), recurrent));
  Value* reset = b.Mul(Columns(b, gates, 1, 1, cell.hidden), h);
  recurrent = MatMul(b, reset, cell.candidate_weight);
  Value* candidate = Activate(b, cell.candidate, b.Add(Columns(b, x, 2, 1, cell.hidden), recurrent));
  Value* closed = cell.update_keeps ? candidate : h;
  Value* change = b.Sub(cell.update_keeps ? h : candidate, closed);
  return {b.Concat({gates, candidate}, 1), reset,
          b.Add(closed, b.Mul(Columns(b, gates, 0, 1, cell.hidden), change))};
}

Values GruUnit(const Op& op, Builder& b) {
  const GruCell cell =
      ReadGruCell(op, b, kActivations.at(op.Int("gate_activation")), kActivations.at(op.Int("activation")));
  return GruStep(b, cell, op.Input("input"), op.Input("hidden_prev"));
}

Values Gru(const Op& op, Builder& b) {
  const GruCell cell =
      ReadGruCell(op, b, ReadActivation(op, "gate_activation"), ReadActivation(op, "activation"));
  Values results(3);
  // 1 - sigmoid(x) is sigmoid(-x).
  if (cell.update_keeps || cell.gate == "Sigmoid") {
    results.push_back(EmitLayer(op, b,
                                {.onnx = "GRU",
                                 .gates = {{0, !cell.update_keeps}, {1}, {2}},
                                 .activations = {std::string(cell.gate), std::string(cell.candidate)},
                                 .weight = b.Concat({cell.gate_weight, cell.candidate_weight}, 1),
                                 .bias = cell.bias,
                                 .rest = OnnxState(op, b, "h0")}));
  } else {
    results.append_range(
        Unroll(op, b, op.Input("input"), InitialState(op, b, "h0", cell.hidden),
               [&](Value* x, const Values& states) { return GruStep(b, cell, x, states[0]).back(); }));
  }
  return results;
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"gru", Gru},
    {"gru_unit", GruUnit},
    {"legacy.lstm_unit", LstmUnit},
    {"lstm", Lstm},
});

}  // namespace

Lowerings LodRecurrentLowerings() { return kLowerings; }

}  // namespace p2o
