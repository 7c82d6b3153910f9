#include "engine/paddle/pir/translate.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <string_view>

#include "engine/paddle/sparse_tensors.h"

namespace p2o::paddle {
namespace {

struct Signature {
  std::string_view name;
  std::string_view operands;
};

constexpr auto kSignatures = std::to_array<Signature>({
#include "engine/paddle/tables/pir_operands.inc"
});

std::string_view OperandNames(std::string_view type) {
  const auto* found = std::ranges::lower_bound(kSignatures, type, {}, &Signature::name);
  return found != kSignatures.end() && found->name == type ? found->operands : "";
}

// Operators that overwrite another operand than their first, or give it as another result.
struct Overwrite {
  std::string_view type;
  std::string_view operand;
  size_t result;
};

constexpr auto kOverwrites = std::to_array<Overwrite>({
    {"block_multihead_attention", "qkv", 1},
    {"embedding_grad_add_to", "main_grad_", 0},
    {"fused_multi_transformer", "cache_kvs", 0},
    {"masked_multihead_attention", "cache_kv", 1},
});

std::optional<InPlace> InPlaceTarget(Operation& operation) {
  const bool is_in_place = operation.source_type.ends_with('_') || operation.type == "array_pop";
  // Batch norms and quantizers update only their statistics in place, and at inference not even those.
  const std::string& type = operation.type;
  const bool has_statistics =
      type.ends_with("batch_norm") || type.contains("quantize") || type.contains("abs_max");
  if (!is_in_place || has_statistics) return std::nullopt;
  if (const auto* row = std::ranges::find(kOverwrites, type, &Overwrite::type); row != kOverwrites.end()) {
    const Port* port = operation.FindInput(row->operand);
    return port ? std::optional(InPlace{port->variables.front(), row->result}) : std::nullopt;
  }
  // An operand called "output" is only written.
  const auto output = std::ranges::find(operation.inputs, "output", &Port::name);
  const auto target = output != operation.inputs.end() ? output : operation.inputs.begin();
  if (target == operation.inputs.end() || target->variables.size() != 1) return std::nullopt;
  const VariableId id = target->variables.front();
  if (output != operation.inputs.end()) operation.inputs.erase(output);
  return InPlace{id};
}

// Each choice is an operand of its own, after the mask.
void JoinChoices(std::vector<Port>& inputs) {
  if (inputs.size() < 2) return;
  for (const Port& choice : inputs | std::views::drop(2)) inputs[1].variables.append_range(choice.variables);
  inputs.resize(2);
}

}  // namespace

std::optional<InPlace> TranslatePir(Operation& operation) {
  operation.type = operation.source_type;
  if (operation.type.ends_with('_')) operation.type.pop_back();
  std::string_view names = OperandNames(operation.source_type);
  // Paddle 3.3 gave this name to a plain norm, with two operands.
  if (operation.type == "rms_norm" && operation.inputs.size() > 2) {
    operation.type = "fused_rms_norm_quant";
    names = {};
  }
  // The first betas of 3.0 have this form, with one bound for each key.
  if (operation.type == "flash_attn_with_sparse_mask") {
    operation.type = "flashmask_attention";
    operation.Take("attn_mask_start_row");  // It promises that no bound is lower, to save work.
  }
  if (names.empty()) names = OperandNames(operation.type);
  for (auto [port, name] : std::views::zip(operation.inputs, std::views::split(names, ' '))) {
    port.name = std::string_view(name);
  }
  if (operation.type == "select_input") JoinChoices(operation.inputs);
  if (operation.type.ends_with("_sp")) {
    SplitSparseOperands(operation);
    return std::nullopt;
  }
  return InPlaceTarget(operation);
}

}  // namespace p2o::paddle
