#include "engine/paddle/gradients.h"

#include <algorithm>
#include <array>
#include <unordered_map>
#include <utility>

namespace p2o::paddle {
namespace {

// A result port that stands for an operand of the same operator.
struct Echo {
  std::string_view type;
  size_t port;
  std::string_view operand;
};

constexpr auto kEchoes = std::to_array<Echo>({
    {"batch_norm", 1, "mean"},
    {"batch_norm", 2, "variance"},
    {"einsum", 2, "x"},
    {"flatten", 1, "x"},
    {"legacy.flatten", 1, "x"},
    {"reshape", 1, "x"},
    {"squeeze", 1, "x"},
    {"transpose", 1, "x"},
    {"unsqueeze", 1, "x"},
});

// An operand's new name, which is empty if it is dropped. Without a type, the row holds for every gradient.
struct Saved {
  std::string_view type;
  std::string_view operand;
  std::string_view name;
};

constexpr auto kSaved = std::to_array<Saved>({
    {"", "dst_count"},
    {"", "inner_cache"},
    {"", "mean_out", "mean"},
    {"", "reserve_space"},
    {"", "saved_mean"},
    {"", "saved_variance"},
    {"", "summed_ids"},
    {"", "variance_out", "variance"},
    {"", "x_shape", "x"},
    {"", "xshape", "x"},
    {"dropout_grad", "mask"},
    {"group_norm_grad", "mean"},
    {"group_norm_grad", "variance"},
    {"layer_norm_grad", "mean"},
    {"layer_norm_grad", "variance"},
    {"legacy.norm_grad", "norm"},
});

// An operator that picks elements of `operand`.
struct Selection {
  std::string_view type;
  std::string_view operand;
};

constexpr auto kSelections = std::to_array<Selection>({
    {"diag", "x"},
    {"diagonal", "x"},
    {"embedding", "weight"},
    {"gather", "x"},
    {"gather_nd", "x"},
    {"index_sample", "x"},
    {"index_select", "x"},
    {"masked_select", "x"},
    {"pad3d", "x"},
    {"repeat_interleave", "x"},
    {"repeat_interleave_with_tensor_index", "x"},
    {"roll", "x"},
    {"set_value", "values"},
    {"set_value_with_tensor", "values"},
    {"strided_slice", "x"},
    {"take_along_axis", "arr"},
});

constexpr std::string_view kSuffix = "_grad";

std::vector<VariableId> TakeInput(Operation& operation, std::string_view name) {
  const auto port = std::ranges::find(operation.inputs, name, &Port::name);
  if (port == operation.inputs.end()) return {};
  std::vector<VariableId> variables = std::move(port->variables);
  operation.inputs.erase(port);
  return variables;
}

// What was padded has no position, and no gradient.
void PadWithZeros(Operation& operation) {
  TakeInput(operation, "pad_value");
  operation.Set("pad_value", int64_t{0});
}

class Preparer {
 public:
  explicit Preparer(Program& program) : program_(program) {}

  void Visit(Block& block) {
    std::vector<std::pair<size_t, std::vector<Operation>>> insertions;
    for (size_t i = 0; i < block.operations.size(); ++i) {
      Operation& operation = block.operations[i];
      for (Block& inner : operation.blocks) Visit(inner);
      if (!operation.type.ends_with(kSuffix)) {
        NoteEchoes(operation);
      } else if (operation.type.starts_with("legacy.") || !operation.type.contains('.')) {
        ReplaceSaved(operation);
        if (std::vector<Operation> before = Locate(operation); !before.empty())
          insertions.emplace_back(i, std::move(before));
        AsForward(operation);
      }
    }
    if (insertions.empty()) return;
    std::vector<Operation> given = std::exchange(block.operations, {});
    auto next = insertions.begin();
    for (size_t i = 0; i < given.size(); ++i) {
      if (next != insertions.end() && next->first == i) block.operations.append_range((next++)->second);
      block.operations.push_back(std::move(given[i]));
    }
  }

 private:
  void NoteEchoes(const Operation& operation) {
    if (operation.outputs.size() < 2) return;
    for (const Echo& echo : kEchoes) {
      if (echo.type != operation.type || echo.port >= operation.outputs.size()) continue;
      const Port* operand = operation.FindInput(echo.operand);
      const std::vector<VariableId>& results = operation.outputs[echo.port].variables;
      for (size_t i = 0; operand && i < std::min(results.size(), operand->variables.size()); ++i)
        echoes_[results[i]] = operand->variables[i];
    }
  }

  void ReplaceSaved(Operation& gradient) const {
    for (Port& port : gradient.inputs) {
      for (VariableId& id : port.variables) {
        if (const auto echo = echoes_.find(id); echo != echoes_.end()) id = echo->second;
      }
    }
    for (const Saved& saved : kSaved) {
      if (!saved.type.empty() && saved.type != gradient.type) continue;
      std::vector<VariableId> variables = TakeInput(gradient, saved.operand);
      if (!variables.empty() && !saved.name.empty() && !gradient.FindInput(saved.name)) {
        TakeInput(gradient, saved.name);
        gradient.inputs.push_back({std::string(saved.name), std::move(variables)});
      }
    }
  }

  VariableId NewPositions() { return program_.Declare({.name = "positions", .dtype = DType::kInt64}); }

  // Returns the operators that find the positions.
  std::vector<Operation> Locate(Operation& gradient) {
    const std::string type = gradient.type.substr(0, gradient.type.size() - kSuffix.size());
    const auto* selection = std::ranges::find(kSelections, type, &Selection::type);
    const bool writes = type.starts_with("set_value");
    if (selection == kSelections.end() || (writes && !gradient.FindAttribute("axes"))) return {};

    Operation forward{.type = type,
                      .inputs = std::exchange(gradient.inputs, {}),
                      .outputs = {{"out", {NewPositions()}}},
                      .attributes = std::exchange(gradient.attributes, {})};
    const std::vector<VariableId> source = TakeInput(forward, selection->operand);
    const std::vector<VariableId> g = TakeInput(forward, "out_grad");
    gradient.inputs = {{"source", source}, {"out_grad", g}, {"positions", forward.outputs[0].variables}};
    if (type == "gather" && forward.Take("overwrite") == AttributeValue(int64_t{1}))
      gradient.Set("overwrites", int64_t{1});
    if (type == "pad3d") PadWithZeros(forward);
    if (type == "diag") forward.Set("padding_value", int64_t{0});

    std::vector<Operation> before;
    const auto count = [&](const std::vector<VariableId>& like, size_t result) {
      before.push_back({.type = "internal.positions",
                        .inputs = {{"x", like}},
                        .outputs = {{"out", {NewPositions(), NewPositions()}}}});
      return before.back().outputs[0].variables[result];
    };
    if (writes) forward.inputs.push_back({"x", {count(g, 1)}});
    if (writes && source.empty()) {
      forward.Set("values", int64_t{1});
      forward.Set("shape", int64_t{1});
    } else {
      forward.inputs.push_back({std::string(selection->operand), {count(source, 0)}});
    }
    before.push_back(std::move(forward));
    return before;
  }

  // The second order of a padding is that padding.
  static void AsForward(Operation& gradient) {
    if (gradient.type != "pad_double_grad" && gradient.type != "pad3d_double_grad") return;
    gradient.inputs.push_back({"x", TakeInput(gradient, "grad_x_grad")});
    PadWithZeros(gradient);
  }

  Program& program_;
  std::unordered_map<VariableId, VariableId> echoes_;
};

}  // namespace

void PrepareGradients(Program& program) { Preparer(program).Visit(program.main); }

}  // namespace p2o::paddle
