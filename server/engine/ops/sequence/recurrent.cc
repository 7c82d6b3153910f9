#include "engine/ops/sequence/families.h"

namespace p2o {
namespace {

struct Cell {
  std::string_view onnx;
  std::vector<int64_t> gate_order;  // For each of ONNX's gates, its place among Paddle's.
  Attributes attributes;
};

Cell ReadCell(const Op& op, int64_t directions) {
  const std::string_view mode = op.Choice("mode", {"RNN_TANH", "RNN_RELU", "LSTM", "GRU"});
  // Paddle has input, forget, cell, output. ONNX has input, output, forget, cell.
  if (mode == "LSTM") return {"LSTM", {0, 3, 1, 2}};
  // Paddle has reset before update.
  if (mode == "GRU") return {"GRU", {1, 0, 2}, {{"linear_before_reset", 1}}};
  return {"RNN",
          {0},
          {{"activations", std::vector<std::string>(directions, mode == "RNN_TANH" ? "Tanh" : "Relu")}}};
}

// Stacks, for each direction, `count` tensors of `list` with their gates in ONNX's order. Each direction has
// two places in the list. All of this folds without loading the weights.
Value* PackGates(Builder& b, const Cell& cell, const Values& list, int64_t first, int64_t count,
                 int64_t directions) {
  Values packed;
  for (int64_t direction = 0; direction < directions; ++direction) {
    Values gates;
    for (int64_t i = 0; i < count; ++i) {
      Value* tensor = list.at(first + 2 * direction + i);
      const int64_t width = tensor->FixedDim(0) / std::ssize(cell.gate_order);
      for (const int64_t gate : cell.gate_order)
        gates.push_back(b.Slice(tensor, {0}, {gate * width}, {(gate + 1) * width}));
    }
    packed.push_back(b.Unsqueeze(b.Concat(gates), {0}));
  }
  return b.Concat(packed);
}

// The list holds the input and hidden weights of every layer and direction, and then their biases likewise.
Values Rnn(const Op& op, Builder& b) {
  op.Ignore({"input_size", "seed", "dropout_state_in"});  // The weights give the size, and nothing drops out.
  const int64_t layers = op.Int("num_layers");
  // Dropout lies between layers.
  if (op.Float("dropout_prob") != 0 && !op.Bool("is_test") && layers > 1)
    throw Unsupported("it was saved in training mode; call eval() before exporting");
  const int64_t directions = op.Bool("is_bidirec") ? 2 : 1;
  const Values weights = op.Inputs("weight_list");
  const Values initial = op.Inputs("pre_state");
  Cell cell = ReadCell(op, directions);
  if (layers <= 0 || std::ssize(weights) / (4 * directions) != layers ||
      initial.size() != (cell.onnx == "LSTM" ? 2 : 1)) {
    throw MalformedGraph("its weights or states do not fit its layers");
  }
  cell.attributes.emplace_back("hidden_size", op.Int("hidden_size"));
  cell.attributes.emplace_back("direction", directions == 2 ? "bidirectional" : "forward");
  Value* lengths = op.IsTensor("sequence_length") ? op.Vector("sequence_length", DType::kInt32) : nullptr;
  Value* is_empty = lengths ? b.Unsqueeze(b.Equal(lengths, 0), {1}) : nullptr;
  // A runtime's RNN reads outside its buffer for an empty sequence, so that takes a step which is dropped.
  const bool pads_empty = lengths && cell.onnx == "RNN";
  if (pads_empty) lengths = b.Max(lengths, 1);

  Value* x = op.Input("x");
  std::vector<Values> finals(initial.size());
  for (int64_t layer = 0; layer < layers; ++layer) {
    const int64_t first = 2 * directions * layer;
    Values inputs = {x, PackGates(b, cell, weights, first, 1, directions),
                     PackGates(b, cell, weights, first + 1, 1, directions),
                     PackGates(b, cell, weights, std::ssize(weights) / 2 + first, 2, directions), lengths};
    for (Value* state : initial)
      inputs.push_back(b.Slice(state, {0}, {layer * directions}, {(layer + 1) * directions}));
    const Values outputs = b.EmitMany(cell.onnx, inputs, cell.attributes, 1 + initial.size());
    x = directions == 1 ? b.Squeeze(outputs[0], {1}) : b.Reshape(b.MoveAxis(outputs[0], 1, 2), {0, 0, -1});
    for (size_t i = 0; i < initial.size(); ++i) finals[i].push_back(outputs[1 + i]);
  }
  Values results = {pads_empty ? b.Where(is_empty, 0, x) : x, nullptr};
  for (size_t i = 0; i < initial.size(); ++i) {
    Value* state = b.Concat(finals[i]);
    // An empty sequence keeps its state in Paddle, and gets zeros in a runtime.
    results.push_back(lengths ? b.Where(is_empty, initial[i], state) : state);
  }
  return results;
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"rnn", Rnn},
});

}  // namespace

Lowerings RecurrentLowerings() { return kLowerings; }

}  // namespace p2o
