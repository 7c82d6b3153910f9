// Paddle 1's recurrent operators. Their input is a LoD tensor of [rows, gates * hidden], already multiplied
// by the input weights. Where ONNX's LSTM or GRU cannot say the same, they are a Loop.

#include "engine/ops/network/post_operations.h"
#include "engine/ops/sequence/families.h"
#include "engine/ops/sequence/sequences.h"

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

struct Steps {
  Steps(const Op& op, Builder& b, Value* input) : table(input), sequences(op, b, input) {}

  Value* table;
  Sequences sequences;
};

// The fused operators multiply by the input weights themselves.
Steps ReadFusedSteps(const Op& op, Builder& b) {
  op.Ignore({"use_seq"});  // It only orders the work.
  if (IsFloat(op.Input("x")->dtype()))
    op.Ignore({"force_fp32_output", "scale_data", "shift_data", "scale_weights"});  // They are for int8.
  return {op, b, MatMul(b, op.Input("x"), op.Input("weight_x"))};
}

struct Layer {
  std::string_view onnx;
  Gates gates;
  std::vector<std::string> activations;
  Value* weight;  // [hidden, gates * hidden]
  Value* bias;    // [gates * hidden]
  Values rest;    // ONNX's operands after the lengths.
};

Value* EmitLayer(const Op& op, Builder& b, const Steps& steps, const Layer& layer) {
  const int64_t hidden = layer.weight->FixedDim(0);
  const Projection projection = FindProjection(b, steps.table, layer.weight->FixedDim(1));
  const auto reorder = [&](Value* x) { return InOnnxOrder(b, x, layer.gates, hidden); };
  const Sequences& sequences = steps.sequences;
  Value* lengths = sequences.is_ragged() ? b.Cast(sequences.lengths(), DType::kInt32) : nullptr;
  Values inputs = {sequences.ToTimeMajor(projection.x), reorder(projection.weight),
                   reorder(b.Transpose(layer.weight, {1, 0})),
                   b.Concat({reorder(projection.bias), reorder(layer.bias)}, 1), lengths};
  for (Value* x : layer.rest) inputs.push_back(x);
  Attributes attributes = {{"hidden_size", hidden},
                           {"direction", op.Bool("is_reverse") ? "reverse" : "forward"},
                           {"activations", layer.activations}};
  if (const auto identities = std::ranges::count(layer.activations, "Affine"); identities > 0) {
    attributes.emplace_back("activation_alpha", std::vector<float>(identities, 1));
    attributes.emplace_back("activation_beta", std::vector<float>(identities, 0));
  }
  return sequences.FromTimeMajor(b.Squeeze(b.Emit(layer.onnx, inputs, std::move(attributes)), {1}));
}

// Gives each state at every step. `step` gets the inputs of a step and the states, with a row for each
// sequence. What it makes of the padding after a sequence's end is dropped.
Values Unroll(const Op& op, Builder& b, const Sequences& sequences, Value* table, const Values& initial,
              const std::function<Values(Value*, const Values&)>& step) {
  const auto in_order = [&](Value* x) { return op.Bool("is_reverse") ? sequences.Reversed(x) : x; };
  Value* input = sequences.ToTimeMajor(in_order(table));
  const Values outputs = b.Loop(b.Length(input, 0), nullptr, initial, [&](Value* t, const Values& states) {
    const Values next = step(b.Gather(input, t), states);
    return LoopStep{.carried = next, .scanned = next};
  });
  Values histories;
  for (Value* history : std::span(outputs).subspan(initial.size()))
    histories.push_back(in_order(sequences.FromTimeMajor(history)));
  return histories;
}

Value* InitialState(const Op& op, Builder& b, const Steps& steps, std::string_view name, int64_t width) {
  Value* shape = b.Concat({steps.sequences.count(), b.Ints({width})});
  return op.IsTensor(name) ? b.Reshape(op.Input(name), shape) : b.Full(shape, 0, steps.table->dtype());
}

Value* OnnxState(const Op& op, Builder& b, const Steps& steps, std::string_view name, int64_t width) {
  if (!op.IsTensor(name)) return nullptr;
  return b.Reshape(op.Input(name), b.Concat({b.Ints({1}), steps.sequences.count(), b.Ints({width})}));
}

Value* Limit(Builder& b, Value* x, double limit) { return limit > 0 ? b.Clip(x, -limit, limit) : x; }

// The gates are candidate, input, forget, output. The bias goes on with the peepholes of the last three.
// `lstmp` is the same with its hidden state projected.
Values RunLstm(const Op& op, Builder& b, const Steps& steps, Value* weight) {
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
    return EmitLayer(
        op, b, steps,
        {.onnx = "LSTM",
         .gates = {{1}, {3}, {2}, {0}},
         .activations = {std::string(gate), std::string(candidate), std::string(squash)},
         .weight = weight,
         .bias = bias,
         .rest = {OnnxState(op, b, steps, "h0", hidden), OnnxState(op, b, steps, "c0", hidden), peepholes}});
  }
  // Paddle applies the cell's activation in the place of any other that the projection asks for.
  const std::string_view projected = ReadActivation(op, "proj_activation") == "Affine" ? "Affine" : squash;
  const Values initial = {InitialState(op, b, steps, "h0", weight->FixedDim(0)),
                          InitialState(op, b, steps, "c0", hidden)};
  return Unroll(op, b, steps.sequences, b.Add(steps.table, Columns(b, bias, 0, 4, hidden)), initial,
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

Values Lstm(const Op& op, Builder& b) {
  return RunLstm(op, b, {op, b, op.Input("input")}, op.Input("weight"));
}

Values FusedLstm(const Op& op, Builder& b) {
  return RunLstm(op, b, ReadFusedSteps(op, b), op.Input("weight_h"));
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
GruCell ReadGruCell(const Op& op, Builder& b, Value* weight, std::string_view gate,
                    std::string_view candidate) {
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
  const GruCell cell = ReadGruCell(op, b, op.Input("weight"), kActivations.at(op.Int("gate_activation")),
                                   kActivations.at(op.Int("activation")));
  return GruStep(b, cell, op.Input("input"), op.Input("hidden_prev"));
}

GruCell ReadGruLayer(const Op& op, Builder& b, Value* weight) {
  return ReadGruCell(op, b, weight, ReadActivation(op, "gate_activation"), ReadActivation(op, "activation"));
}

Value* RunGru(const Op& op, Builder& b, const Steps& steps, const GruCell& cell) {
  // 1 - sigmoid(x) is sigmoid(-x).
  if (cell.update_keeps || cell.gate == "Sigmoid") {
    return EmitLayer(op, b, steps,
                     {.onnx = "GRU",
                      .gates = {{0, !cell.update_keeps}, {1}, {2}},
                      .activations = {std::string(cell.gate), std::string(cell.candidate)},
                      .weight = b.Concat({cell.gate_weight, cell.candidate_weight}, 1),
                      .bias = cell.bias,
                      .rest = OnnxState(op, b, steps, "h0", cell.hidden)});
  }
  const auto step = [&](Value* x, const Values& states) { return GruStep(b, cell, x, states[0]).back(); };
  return Unroll(op, b, steps.sequences, steps.table, InitialState(op, b, steps, "h0", cell.hidden), step)
      .front();
}

Values Gru(const Op& op, Builder& b) {
  const GruCell cell = ReadGruLayer(op, b, op.Input("weight"));
  return {nullptr, nullptr, nullptr, RunGru(op, b, {op, b, op.Input("input")}, cell)};
}

Values FusedGru(const Op& op, Builder& b) {
  GruCell cell = ReadGruLayer(op, b, op.Input("weight_h"));
  cell.update_keeps = cell.update_keeps && UsesOneDnn(op);  // The other kernel knows one mode.
  return {nullptr, nullptr, nullptr, nullptr, RunGru(op, b, ReadFusedSteps(op, b), cell)};
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"fusion_gru", FusedGru},
    {"fusion_lstm", FusedLstm},
    {"gru", Gru},
    {"gru_unit", GruUnit},
    {"legacy.lstm_unit", LstmUnit},
    {"lstm", Lstm},
});

}  // namespace

Lowerings LodRecurrentLowerings() { return kLowerings; }

}  // namespace p2o
