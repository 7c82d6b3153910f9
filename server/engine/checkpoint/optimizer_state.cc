#include "engine/checkpoint/optimizer_state.h"

#include <absl/strings/ascii.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "engine/base/file_names.h"
#include "engine/checkpoint/parameter_names.h"

namespace p2o::checkpoint {
namespace {

// These may be followed by a number, as in kernel/Adam_1. TensorFlow 1 puts a slot below its variable.
constexpr auto kSlots = std::to_array<std::string_view>(
    {"adam_m", "adam_v", "lamb_m", "lamb_v", "Adam", "AdamW", "Adadelta", "Adagrad", "AdagradDA",
     "ProximalAdagrad", "Ftrl", "Momentum", "RMSProp", "AdamWeightDecayOptimizer", "LAMBOptimizer"});
// Nothing but a trainer has these at the top.
constexpr auto kSteps =
    std::to_array<std::string_view>({"global_step", "@LR_DECAY_COUNTER@", "@STEP_COUNTER@"});

// Paddle names an accumulator PARAMETER_KIND_0. Most optimizers keep several kinds for each parameter.
struct Accumulator {
  std::string_view kind;
  std::string_view companion;
  std::string_view other_companion = companion;
};
constexpr auto kAccumulators = std::to_array<Accumulator>({
    {"_moment1", "_moment2"},
    {"_moment2", "_moment1"},
    {"_moment2_max", "_moment1"},
    {"_beta1_pow_acc", ""},
    {"_beta2_pow_acc", ""},
    {"_beta1_pow", "_moment1"},
    {"_beta2_pow", "_moment1"},
    {"_momentum_decay_pow", "_moment1"},
    {"_mu_product", "_moment1"},
    {"_rho", "_moment1"},
    {"_velocity", ""},
    {"_moment", ""},
    {"_inf_norm", "_moment"},
    {"_momentum", "_mean_square"},
    {"_mean_square", "_momentum"},
    {"_mean_grad", "_mean_square"},
    {"_squared", "_linear"},
    {"_linear", "_squared"},
    {"__avg_squared_grad", "__avg_squared_update"},
    {"__avg_squared_update", "__avg_squared_grad"},
    {"_d", "_m", "_y"},
    {"_m", "_y", "_d"},
    {"_y", "_d", "_m"},
    {"_prevs", "_learning_rates"},
    {"_learning_rates", "_prevs"},
    {"_fp32_master", ""},
});

// A key of a nested dict, or a folder of a name.
constexpr auto kScopes = std::to_array<std::string_view>(
    {"opt", "optimizer", "optimizer_state", "optimizer_state_dict", "master_weights"});
constexpr std::string_view kValue = "/.ATTRIBUTES/VARIABLE_VALUE";

// A state dict's keys are the user's words, and only Paddle's own name says what a tensor is.
std::string_view NameOf(const Entry& entry) {
  return entry.parameter_name.empty() ? std::string_view(entry.name).substr(entry.scope_length)
                                      : entry.parameter_name;
}

// The first key of a nested dict.
std::string_view ScopeOf(const Entry& entry) {
  return std::string_view(entry.name).substr(0, entry.scope_length > 0 ? entry.name.find('.') : 0);
}

bool IsOneNumber(const Entry& entry) { return entry.bytes->size() == entry.type->bytes; }

// A name alone is never enough: a weight that is taken for state is lost, while state that is taken for a
// weight costs only space.
class Marker {
 public:
  explicit Marker(std::span<Entry> entries) : entries_(entries) {
    for (const Entry& entry : entries) by_name_.emplace(NameOf(entry), &entry);
  }

  void MarkAll() {
    MarkSlots();
    const bool has_slots = std::ranges::any_of(entries_, &Entry::is_optimizer_state);
    for (Entry& entry : entries_) {
      if (!IsInLayer(entry) && !trained_.contains(&entry))
        entry.is_optimizer_state |= IsCounter(entry, has_slots) || IsOfKerasOptimizer(entry);
    }
    MarkScopes();
  }

 private:
  // An optimizer's keys are its tensors' own names, and a layer's are not.
  static bool IsInLayer(const Entry& entry) { return !entry.name.ends_with(entry.parameter_name); }

  // The weight that `slot` could belong to, or null.
  const Entry* Owner(std::string_view name, const Entry& slot, bool may_be_one_number) const {
    const auto found = by_name_.find(name);
    if (found == by_name_.end()) return nullptr;
    return found->second->shape == slot.shape || (may_be_one_number && IsOneNumber(slot)) ? found->second
                                                                                          : nullptr;
  }

  void MarkSlots() {
    std::map<std::string_view, std::vector<Entry*>> lone;  // By kind.
    for (Entry& entry : entries_) {
      const std::string_view name = NameOf(entry);
      const std::string_view stem = WithoutNumber(name);
      entry.is_optimizer_state |= name.contains("/.OPTIMIZER_SLOT/");
      if (name.contains('/') && std::ranges::contains(kSlots, BaseName(stem)) && !IsInLayer(entry)) {
        const Entry* owner = Owner(name.substr(0, name.rfind('/')), entry, false);
        entry.is_optimizer_state |= owner != nullptr;
        trained_.insert(owner);
      }
      for (const auto& [kind, companion, other_companion] : kAccumulators) {
        std::string_view owner = stem;
        if (stem == name || !absl::ConsumeSuffix(&owner, kind)) continue;
        if (IsLayerParameter(absl::StripSuffix(owner, "_fp32_master_0"))) {
          entry.is_optimizer_state = true;
        } else if (const Entry* weight = Owner(owner, entry, true); weight && !IsInLayer(entry)) {
          trained_.insert(weight);
          if (companion.empty()) lone[kind].push_back(&entry);
          const auto has = [&](std::string_view other) {
            return by_name_.contains(Format("{}{}{}", owner, other, name.substr(stem.size())));
          };
          entry.is_optimizer_state |= !companion.empty() && has(companion) && has(other_companion);
        }
      }
    }
    // One joint_velocity_0 beside a joint proves nothing.
    const bool has_optimizer =
        by_name_.contains("learning_rate_0") || std::ranges::any_of(entries_, &Entry::is_optimizer_state);
    for (const auto& [kind, slots] : lone) {
      const bool are_for_most = slots.size() > 1 && 4 * slots.size() >= entries_.size();
      for (Entry* slot : slots) slot->is_optimizer_state |= has_optimizer || are_for_most;
    }
  }

  static bool IsCounter(const Entry& entry, bool has_slots) {
    const std::string_view name = NameOf(entry);
    const std::string_view stem = WithoutNumber(name);
    const std::string_view last = BaseName(stem);
    if (!IsOneNumber(entry)) return false;
    if (std::ranges::contains(kSteps, stem) || name == Format("save_counter{}", kValue)) return true;
    if (last != "learning_rate")
      return has_slots && (last == "beta1_power" || last == "beta2_power" || last == "global_step");
    if (!name.contains('/')) return has_slots || stem != name;
    return std::ranges::contains(kSlots, WithoutNumber(BaseName(name.substr(0, name.rfind('/')))));
  }

  // Its single numbers and its lists of slots. Keras 3 may store the weights nowhere but in another list.
  bool IsOfKerasOptimizer(const Entry& entry) const {
    std::string_view path = entry.name;
    if (!absl::ConsumeSuffix(&path, kValue) || path.contains("/_trainable_variables/")) return false;
    const auto parent = [](std::string_view child) {
      return child.substr(0, child.contains('/') ? child.rfind('/') : 0);
    };
    const bool is_item = std::ranges::all_of(BaseName(path), absl::ascii_isdigit);
    if (is_item ? !BaseName(parent(path)).starts_with('_') : !IsOneNumber(entry)) return false;
    const std::string_view object = is_item ? parent(parent(path)) : parent(path);
    const auto has = [&](std::string_view member) {
      return by_name_.contains(Format("{}/{}{}", object, member, kValue));
    };
    if (std::ranges::contains(kScopes, BaseName(object)))
      return has("iter") || has("_iterations") || (!is_item && BaseName(object) != "opt");
    return has("_iterations") && (has("_learning_rate") || has("_variables/1") || has("_variables/2"));
  }

  // The rest of a dict that is named as an optimizer's, unless it holds a network. "opt" is also a language
  // model, so it must hold some state that is known.
  void MarkScopes() {
    std::set<std::string_view> with_state;
    std::set<std::string_view> with_weights;
    for (const Entry& entry : entries_) {
      const std::string_view name = NameOf(entry);
      const bool is_master = entry.name.contains("master_weights.");
      if (entry.is_optimizer_state) {
        with_state.insert(ScopeOf(entry));
      } else if (!is_master && (IsInLayer(entry) || IsLayerParameter(name) || name.ends_with("weight") ||
                                name.ends_with("bias"))) {
        with_weights.insert(ScopeOf(entry));
      }
    }
    for (Entry& entry : entries_) {
      const std::string_view scope = ScopeOf(entry);
      entry.is_optimizer_state |= std::ranges::contains(kScopes, scope) && !with_weights.contains(scope) &&
                                  (scope != "opt" || with_state.contains(scope));
    }
  }

  std::span<Entry> entries_;
  std::map<std::string_view, const Entry*> by_name_;
  std::set<const Entry*> trained_;  // Whatever has a slot is a weight, even a learned learning_rate.
};

}  // namespace

void MarkOptimizerState(std::span<Entry> entries) { Marker(entries).MarkAll(); }

}  // namespace p2o::checkpoint
