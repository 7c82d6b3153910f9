#include "engine/checkpoint/optimizer_state.h"

#include <absl/strings/strip.h>

#include <algorithm>
#include <array>
#include <set>

#include "engine/base/file_names.h"

namespace p2o::checkpoint {
namespace {

// These may be followed by a number, as in kernel/Adam_1. TensorFlow 1 puts a slot below its variable.
constexpr auto kSlots = std::to_array<std::string_view>(
    {"adam_m", "adam_v", "lamb_m", "lamb_v", "Adam", "AdamW", "Adadelta", "Adagrad", "AdagradDA",
     "ProximalAdagrad", "Ftrl", "Momentum", "RMSProp", "AdamWeightDecayOptimizer", "LAMBOptimizer"});
constexpr auto kCounters = std::to_array<std::string_view>(
    {"beta1_power", "beta2_power", "global_step", "learning_rate", "@LR_DECAY_COUNTER@", "@STEP_COUNTER@"});
// Paddle names an accumulator PARAMETER_KIND_0.
constexpr auto kAccumulators = std::to_array<std::string_view>({"_moment1",
                                                                "_moment2",
                                                                "_moment2_max",
                                                                "_beta1_pow_acc",
                                                                "_beta2_pow_acc",
                                                                "_beta1_pow",
                                                                "_beta2_pow",
                                                                "_velocity",
                                                                "_moment",
                                                                "_momentum",
                                                                "_inf_norm",
                                                                "_mean_square",
                                                                "_mean_grad",
                                                                "_squared",
                                                                "_linear",
                                                                "__avg_squared_grad",
                                                                "__avg_squared_update",
                                                                "_momentum_decay_pow",
                                                                "_mu_product",
                                                                "_rho",
                                                                "_d",
                                                                "_m",
                                                                "_y",
                                                                "_prevs",
                                                                "_learning_rates",
                                                                "_fp32_master"});
// A key of a nested dict, or the first folder of a name.
constexpr auto kScopes = std::to_array<std::string_view>(
    {"opt", "optimizer", "optimizer_state", "optimizer_state_dict", "master_weights", "save_counter"});

using Names = std::set<std::string_view>;

std::string_view WithoutNumber(std::string_view name) {
  const size_t mark = name.find_last_not_of("0123456789");
  return mark != std::string_view::npos && mark + 1 < name.size() && name[mark] == '_' ? name.substr(0, mark)
                                                                                       : name;
}

bool IsAccumulator(std::string_view name, const Names& names) {
  const std::string_view stem = WithoutNumber(name);
  return stem != name && std::ranges::any_of(kAccumulators, [&](std::string_view kind) {
           std::string_view owner = stem;
           return absl::ConsumeSuffix(&owner, kind) &&
                  (names.contains(owner) || owner.contains(".w_") || owner.contains(".b_"));
         });
}

bool IsTensorFlow2State(std::string_view name, const Names& names) {
  if (name.contains("/.OPTIMIZER_SLOT/")) return true;
  // Keras 3 may store the weights nowhere but in its optimizer's list of them.
  if (!name.contains("/.ATTRIBUTES/") || name.contains("/_trainable_variables/")) return false;
  if (std::ranges::contains(kScopes, name.substr(0, name.find('/')))) return true;
  for (size_t end = name.find('/'); end != std::string_view::npos; end = name.find('/', end + 1)) {
    for (const char* counter : {"_iterations", "iter"}) {
      if (names.contains(Format("{}/{}/.ATTRIBUTES/VARIABLE_VALUE", name.substr(0, end), counter)) &&
          (counter[0] == '_' || BaseName(name.substr(0, end)) == "optimizer")) {
        return true;
      }
    }
  }
  return false;
}

bool IsOptimizerState(const Entry& entry, const Names& names) {
  const std::string_view whole = entry.name;
  if (entry.scope_length > 0 && std::ranges::contains(kScopes, whole.substr(0, whole.find('.')))) return true;
  // A state dict's keys are the user's words, and only Paddle's own name says what a tensor is.
  const std::string_view name =
      entry.parameter_name.empty() ? whole.substr(entry.scope_length) : entry.parameter_name;
  const std::string_view last = WithoutNumber(BaseName(name));
  return (std::ranges::contains(kCounters, last) && entry.bytes->size() == entry.type->bytes) ||
         (std::ranges::contains(kSlots, last) && names.contains(name.substr(0, name.rfind('/'))) &&
          name.contains('/')) ||
         IsAccumulator(name, names) || IsTensorFlow2State(name, names);
}

}  // namespace

void MarkOptimizerState(std::span<Entry> entries) {
  Names names;
  for (const Entry& entry : entries)
    names.insert(entry.parameter_name.empty() ? std::string_view(entry.name).substr(entry.scope_length)
                                              : entry.parameter_name);
  for (Entry& entry : entries) entry.is_optimizer_state |= IsOptimizerState(entry, names);
}

}  // namespace p2o::checkpoint
