#include "engine/checkpoint/optimizer_state.h"

#include <absl/strings/strip.h>

#include <algorithm>
#include <array>
#include <set>

namespace p2o::checkpoint {
namespace {

// Each is the last part of a path, and may be followed by a number, as in kernel/Adam_1.
constexpr auto kSlotsAndCounters = std::to_array<std::string_view>(
    {"adam_m", "adam_v", "lamb_m", "lamb_v", "Adam", "AdamW", "Adadelta", "Adagrad", "Ftrl", "Momentum",
     "RMSProp", "AdamWeightDecayOptimizer", "LAMBOptimizer", "beta1_power", "beta2_power", "global_step",
     "learning_rate", "@LR_DECAY_COUNTER@", "@STEP_COUNTER@"});
// The first part of a name, in TensorFlow 2 or in a nested dict.
constexpr auto kScopes = std::to_array<std::string_view>(
    {"optimizer", "optimizers", "optimizer_state", "optimizer_state_dict", "save_counter", "master_weights"});
// Paddle names an accumulator PARAMETER_KIND_0.
constexpr auto kAccumulators = std::to_array<std::string_view>(
    {"_moment1", "_moment2", "_moment2_max", "_beta1_pow_acc", "_beta2_pow_acc"});
// These could end a weight's name too, so they count only beside their parameter.
constexpr auto kCommonWords = std::to_array<std::string_view>(
    {"_velocity", "_moment", "_momentum", "_inf_norm", "_mean_square", "_mean_grad", "_squared", "_linear",
     "__avg_squared_grad", "__avg_squared_update", "_fp32_master"});

std::string_view WithoutNumber(std::string_view name) {
  const size_t mark = name.find_last_not_of("0123456789");
  return mark != std::string_view::npos && mark + 1 < name.size() && name[mark] == '_' ? name.substr(0, mark)
                                                                                       : name;
}

bool IsOptimizerState(std::string_view name, const std::set<std::string_view>& names) {
  const std::string_view stem = WithoutNumber(name);
  const auto ends_with = [&](std::string_view kind) { return stem != name && stem.ends_with(kind); };
  const auto follows_parameter = [&](std::string_view kind) {
    return ends_with(kind) && names.contains(absl::StripSuffix(stem, kind));
  };
  const size_t scope_end = name.find_first_of("/.");
  return std::ranges::contains(kSlotsAndCounters, stem.substr(stem.rfind('/') + 1)) ||
         (scope_end != std::string_view::npos && std::ranges::contains(kScopes, name.substr(0, scope_end))) ||
         name.contains("/.OPTIMIZER_SLOT/") || std::ranges::any_of(kAccumulators, ends_with) ||
         std::ranges::any_of(kCommonWords, follows_parameter);
}

}  // namespace

void MarkOptimizerState(std::span<Entry> entries) {
  std::set<std::string_view> names;
  for (const Entry& entry : entries) {
    names.insert(entry.name);
    names.insert(entry.parameter_name);
  }
  names.erase("");
  for (Entry& entry : entries) {
    entry.is_optimizer_state |=
        IsOptimizerState(entry.name, names) ||
        IsOptimizerState(std::string_view(entry.name).substr(entry.scope_length), names);
  }
}

}  // namespace p2o::checkpoint
