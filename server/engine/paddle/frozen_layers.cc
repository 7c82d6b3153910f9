#include "engine/paddle/frozen_layers.h"

#include <algorithm>
#include <array>
#include <map>
#include <unordered_map>
#include <utility>

namespace p2o::paddle {
namespace {

// An operator that is linear in each of its two operands.
struct Layer {
  std::string_view type;
  std::string_view data;
  std::string_view weight;
  int64_t channel_axis;  // The weight's axis that becomes the result's channels.
};

constexpr auto kLayers = std::to_array<Layer>({
    {"conv2d", "input", "filter", 0},
    {"conv2d_transpose", "x", "filter", 1},
    {"conv3d", "input", "filter", 0},
    {"depthwise_conv2d", "input", "filter", 0},
    {"legacy_matmul", "x", "y", 1},
    {"matmul", "x", "y", 1},
    {"matmul_with_flatten", "x", "y", 1},
});

constexpr std::string_view kPerTensor = "fake_dequantize_max_abs";
constexpr std::string_view kPerChannel = "fake_channel_wise_dequantize_max_abs";

template <typename T>
T AttributeOr(const Operation& operation, std::string_view name, const T& fallback) {
  const Attribute* attribute = operation.FindAttribute(name);
  const T* value = attribute ? std::get_if<T>(&attribute->value) : nullptr;
  return value ? *value : fallback;
}

std::vector<VariableId> Operands(const Operation& operation, std::string_view name) {
  const Port* port = operation.FindInput(name);
  return port ? port->variables : std::vector<VariableId>();
}

bool HasOneResult(const Operation& operation) {
  return !operation.outputs.empty() && operation.outputs.front().variables.size() == 1;
}

bool IsIntegerQuantizer(const Operation& operation) {
  return operation.type.starts_with("fake_quantize_") && !operation.type.contains("dequantize");
}

// oneDNN's kernels can add a bias and an activation, and then are not linear.
bool IsPlain(const Operation& layer) {
  const auto is_fusion = [](const Attribute& attribute) {
    return attribute.name.starts_with("fuse") && !attribute.is_default;
  };
  return layer.inputs.size() == 2 && std::ranges::none_of(layer.attributes, is_fusion) &&
         std::ranges::all_of(layer.inputs, [](const Port& port) { return port.variables.size() == 1; });
}

// One block's part of the rewrite.
class Rewriter {
 public:
  Rewriter(Program& program, const std::vector<int>& uses) : program_(program), uses_(uses) {}

  void Rewrite(Block& block) && {
    for (Operation& operation : block.operations) {
      for (Block& inner : operation.blocks) Rewriter(program_, uses_).Rewrite(inner);
      if (!HasOneResult(operation)) continue;
      producers_[operation.outputs.front().variables.front()] = &operation;
      if (operation.type == kPerTensor || operation.type == kPerChannel) Move(operation);
    }
    if (before_.empty()) return;
    std::vector<Operation> operations;
    for (Operation& operation : block.operations) {
      for (Operation& added : before_[&operation]) operations.push_back(std::move(added));
      operations.push_back(std::move(operation));
    }
    block.operations = std::move(operations);
  }

 private:
  Operation* Producer(const std::vector<VariableId>& ids) const {
    const auto found = ids.size() == 1 ? producers_.find(ids.front()) : producers_.end();
    return found == producers_.end() ? nullptr : found->second;
  }

  void Move(Operation& dequantizer) {
    const std::vector<VariableId> result = Operands(dequantizer, "x");
    Operation* layer = Producer(result);
    const auto* kind = layer ? std::ranges::find(kLayers, layer->type, &Layer::type) : kLayers.end();
    if (kind == kLayers.end()) return;
    if (uses_[result.front()] == 1 && IsPlain(*layer) && MoveScales(dequantizer, *layer, *kind)) {
      // The integer result no longer exists, so its name must not stay. Pruning drops what is left.
      layer->outputs.front().variables = std::exchange(dequantizer.outputs, {}).front().variables;
    } else {
      layer->Take("out_threshold");  // It is the range after scaling.
    }
  }

  bool MoveScales(const Operation& dequantizer, Operation& layer, const Layer& kind) {
    const bool is_per_channel = dequantizer.type == kPerChannel;
    const std::vector<VariableId> scales = Operands(dequantizer, is_per_channel ? "scales" : "scale");
    const Operation* quantizer = Producer(Operands(layer, kind.data));
    if (!quantizer || !IsIntegerQuantizer(*quantizer) || !layer.FindInput(kind.weight)) return false;
    // A scale that is computed after the layer cannot move in front of it.
    const auto is_late = [&](VariableId id) { return Producer({id}) > &layer; };
    const auto bits = AttributeOr<int64_t>(*quantizer, "bit_length", 0);
    if (scales.size() != (is_per_channel ? 2U : 1U) || std::ranges::any_of(scales, is_late) || bits < 2 ||
        bits > 16) {
      return false;
    }
    const auto levels = static_cast<double>((1 << (bits - 1)) - 1);

    Operation for_weight{.type = dequantizer.type,
                         .source_type = dequantizer.source_type,
                         .attributes = dequantizer.attributes};
    if (is_per_channel) {
      const auto both_bits = AttributeOr<std::vector<int64_t>>(dequantizer, "quant_bits", {});
      const std::optional<int64_t> axis = ChannelAxis(dequantizer, layer, kind);
      if (!axis || both_bits.size() != 2 || both_bits[1] != bits) return false;
      for_weight.inputs = {{"scales", {scales.front()}}};
      for_weight.Set("quant_axis", *axis);
    } else {
      for_weight.Set("scale", levels);
    }
    Operation for_data{.type = std::string(kPerTensor), .inputs = {{"scale", {scales.back()}}}};
    for_data.Set("max_range", levels);
    const DType dtype = program_.variables[dequantizer.outputs.front().variables.front()].dtype;
    Interpose(std::move(for_data), layer, kind.data, dtype);
    Interpose(std::move(for_weight), layer, kind.weight, dtype);
    return true;
  }

  // The weight's axis that the dequantizer's scales correspond to, if there is one.
  std::optional<int64_t> ChannelAxis(const Operation& dequantizer, const Operation& layer,
                                     const Layer& kind) const {
    const auto rank = [&](VariableId id) {
      return std::ssize(program_.variables[id].shape.value_or(std::vector<int64_t>()));
    };
    const int64_t scaled_axis = std::max<int64_t>(AttributeOr<int64_t>(dequantizer, "x_num_col_dims", 1), 1);
    if (kind.weight == "filter") {
      const bool is_last = AttributeOr<std::string>(layer, "data_format", "").ends_with('C');
      const bool is_grouped = kind.channel_axis == 1 && AttributeOr<int64_t>(layer, "groups", 1) != 1;
      return scaled_axis == 1 && !is_last && !is_grouped ? std::optional(kind.channel_axis) : std::nullopt;
    }
    const int64_t last_axis = AttributeOr(layer, "x_num_col_dims", rank(Operands(layer, "x").front()) - 1);
    if (rank(Operands(layer, "y").front()) != 2 || scaled_axis != last_axis) return std::nullopt;
    return AttributeOr<int64_t>(layer, "transpose_y", 0) != 0 ? 0 : 1;
  }

  void Interpose(Operation dequantizer, Operation& layer, std::string_view port, DType dtype) {
    VariableId& operand = std::ranges::find(layer.inputs, port, &Port::name)->variables.front();
    const Variable& integers = program_.variables[operand];
    dequantizer.inputs.push_back({"x", {operand}});
    operand =
        program_.Declare({.name = integers.name + ".dequantized", .dtype = dtype, .shape = integers.shape});
    dequantizer.outputs = {{"out", {operand}}};
    before_[&layer].push_back(std::move(dequantizer));
  }

  Program& program_;
  const std::vector<int>& uses_;
  std::unordered_map<VariableId, Operation*> producers_;
  std::map<const Operation*, std::vector<Operation>> before_;
};

void CountUses(const Block& block, std::vector<int>& uses) {
  for (const Operation& operation : block.operations) {
    for (const Port& port : operation.inputs) {
      for (const VariableId id : port.variables) ++uses[id];
    }
    for (const Block& inner : operation.blocks) CountUses(inner, uses);
  }
  for (const VariableId id : block.results) ++uses[id];
}

}  // namespace

void DequantizeBeforeLayers(Program& program) {
  std::vector<int> uses(program.variables.size());
  CountUses(program.main, uses);
  Rewriter(program, uses).Rewrite(program.main);
}

}  // namespace p2o::paddle
