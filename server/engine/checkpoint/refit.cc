#include "engine/checkpoint/refit.h"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "engine/base/file_names.h"
#include "engine/checkpoint/edits.h"
#include "engine/checkpoint/scan.h"
#include "engine/graph/type.h"

namespace p2o::checkpoint {
namespace {

using Entries = std::vector<const Entry*>;

constexpr const char* kRenameRemedy =
    "Give the checkpoint's tensors the graph's names with `p2o-client checkpoint --rename`, or export again.";

// Parameters that could be taken for one another if their layers were numbered differently.
std::string Likeness(std::string_view name, const Shape& shape) {
  const size_t dot = name.rfind('.');
  std::string kind(name.substr(0, dot));
  std::erase_if(kind, [](char c) { return c >= '0' && c <= '9'; });
  return kind + std::string(dot == std::string_view::npos ? "" : name.substr(dot, 4)) + ToString(shape);
}

bool HaveSameElements(const Entry& a, const Entry& b, const std::stop_token& stop) {
  if (a.type != b.type || a.shape != b.shape) return false;
  bool are_same = true;
  int64_t offset = 0;
  // Pieces as large as a transposer's buffer, which the two may share.
  const auto compare = [&](std::span<const uint8_t> piece) {
    const std::string other =
        b.bytes->ReadString(std::exchange(offset, offset + std::ssize(piece)), std::ssize(piece));
    are_same = are_same && std::ranges::equal(std::as_bytes(piece), std::as_bytes(std::span(other)));
  };
  Scan(*a.bytes, stop, compare, 16 << 20);
  return are_same;
}

// Paddle's names for a tensor that the network's code made. Only a persistable buffer is also in a state
// dict.
bool IsNoParameter(std::string_view name) {
  return std::ranges::any_of(std::array{"eager_tmp_", "generated_tensor_", "_generated_var_"},
                             [&](const char* prefix) { return name.starts_with(prefix); });
}

// A frozen layer's weight holds whole numbers, which its scales turn into the trained ones.
void FindQuantized(const paddle::Block& block, std::set<paddle::VariableId>& found) {
  for (const paddle::Operation& operation : block.operations) {
    for (const paddle::Block& inner : operation.blocks) FindQuantized(inner, found);
    if (!operation.type.contains("dequantize") || operation.type.contains("quantize_dequantize")) continue;
    if (const paddle::Port* port = operation.FindInput("x")) found.insert_range(port->variables);
  }
}

class Matcher {
 public:
  Matcher(const paddle::Program& program, const Checkpoint& checkpoint,
          const StructuredNames& structured_names, std::span<const std::string> only,
          const std::stop_token& stop)
      : program_(program),
        checkpoint_(checkpoint),
        structured_names_(structured_names),
        only_(only),
        stop_(stop),
        lookup_(checkpoint, structured_names, [this](const Entry& entry) { return IsChosen(entry.name); }) {
    FindQuantized(program.main, quantized_);
  }

  Refit Run() && {
    std::vector<std::pair<paddle::VariableId, Candidates>> all;
    for (const paddle::VariableId id : program_.weights) {
      const paddle::Variable& weight = program_.variables[id];
      Candidates candidates = lookup_.Find(weight.name);
      if (candidates.entries.empty())
        unfound_.emplace(Likeness(weight.name, weight.shape.value_or(Shape())), weight.name);
      found_.insert_range(candidates.entries);
      if (weight.is_used) all.emplace_back(id, std::move(candidates));
    }
    for (auto& [id, candidates] : all) {
      Match(id, std::move(candidates));
      refit_.is_complete &= refit_.weights.contains(id);
    }
    if (!problems_.empty()) throw Error(ErrorKind::kInvalidInput, std::move(problems_));
    RequireEveryGlobUsed();
    WarnOfTwins();
    if (!kept_.empty()) {
      refit_.warnings.push_back(
          {"KEPT_FROM_EXPORT",
           "the checkpoint lacks these constants or buffers, which keep their exported values: " +
               Listed(kept_),
           "If training changes one, export the model again."});
    }
    return std::move(refit_);
  }

 private:
  bool IsChosen(const std::string& name) const {
    return std::ranges::any_of(only_, [&](const std::string& glob) { return Matches(glob, name); });
  }

  static bool Selects(const std::string& glob, const std::string& parameter, const Entry& entry) {
    return Matches(glob, entry.name) || Matches(glob, parameter);
  }

  void Match(paddle::VariableId id, Candidates candidates) {
    const std::string& name = program_.variables[id].name;
    Entries& entries = candidates.entries;
    if (entries.empty()) {
      ReportMissing(name);
      return;
    }
    if (!only_.empty() && !IsChosen(name))
      std::erase_if(entries, [&](const Entry* entry) { return !IsChosen(entry->name); });
    if (entries.empty()) return;
    const Entry& entry = *entries.front();
    // Tied weights are stored once for each of their names.
    const auto rival = std::ranges::find_if(entries, [&](const Entry* other) {
      return other != &entry && !HaveSameElements(entry, *other, stop_);
    });
    if (rival != entries.end()) {
      problems_.push_back(
          {"AMBIGUOUS_PARAMETER",
           Format("{} could be {} or {}", Quoted(name), Quoted(entry.name), Quoted((*rival)->name)),
           "Choose with --only, as in --only 'model.*'."});
    } else if (!candidates.by_number || IsTrustworthy(name, entry)) {
      Take(id, entry);
    }
    for (const Entry* each : entries) taken_.emplace_back(&name, each);
  }

  void ReportMissing(const std::string& name) {
    const std::vector<std::string> keys = lookup_.KeysOf(name);
    const auto is_chosen = [&](const std::string& key) { return IsChosen(key); };
    if (!only_.empty() && !IsChosen(name) && std::ranges::none_of(keys, is_chosen)) return;
    const auto structured = structured_names_.find(name);
    const bool has_key = structured != structured_names_.end() && !structured->second.empty();
    if (IsNoParameter(name) || (structured != structured_names_.end() && !has_key)) {
      kept_.push_back(name);
      return;
    }
    problems_.push_back({"MISSING_PARAMETER",
                         Format("the checkpoint has nothing for the graph's parameter {}{}", Quoted(name),
                                has_key ? Format(" ({})", Quoted(structured->second)) : ""),
                         Format("It is another network's, or its process built the layers in another order. "
                                "{} To replace only some "
                                "weights, use --only.",
                                kRenameRemedy)});
  }

  bool IsTrustworthy(const std::string& name, const Entry& entry) {
    const auto [user, is_first] = users_.emplace(&entry, name);
    const auto twin = unfound_.find(Likeness(name, entry.shape));
    // Without --only, a parameter that was not found is reported itself.
    if (is_first && (twin == unfound_.end() || only_.empty())) return true;
    problems_.push_back(
        {"AMBIGUOUS_PARAMETER",
         Format("{} could be the graph's {} or its {}: only the layers' numbers tell them apart",
                Quoted(entry.name), Quoted(name), Quoted(is_first ? twin->second : user->second)),
         kRenameRemedy});
    return false;
  }

  void Take(paddle::VariableId id, const Entry& entry) {
    const paddle::Variable& weight = program_.variables[id];
    const Shape shape = weight.shape.value_or(entry.shape);
    // Paddle's versions disagree on whether a scalar has the shape [] or [1].
    const auto is_scalar = [](const Shape& each) { return each.empty() || each == Shape{1}; };
    if (quantized_.contains(id)) {
      problems_.push_back(
          {"QUANTIZED_PARAMETER",
           Format("the graph holds {} quantized, with scales that belong to the exported weights",
                  Quoted(weight.name)),
           "Export the checkpoint again."});
    } else if (entry.type->name != Name(weight.dtype) ||
               (shape != entry.shape && !(is_scalar(shape) && is_scalar(entry.shape)))) {
      problems_.push_back(
          {"WEIGHTS_MISMATCH",
           Format("the graph's {} is {}{}, but the checkpoint's {} is {}", Quoted(weight.name),
                  Name(weight.dtype), ToString(shape), Quoted(entry.name), TypeText(entry)),
           "Give a checkpoint of the network that was exported, in the same precision."});
    } else {
      refit_.weights.emplace(id, Tensor(weight.dtype, shape, entry.bytes));
    }
  }

  void RequireEveryGlobUsed() const {
    for (const std::string& glob : only_) {
      if (std::ranges::any_of(taken_,
                              [&](const auto& match) { return Selects(glob, *match.first, *match.second); }))
        continue;
      std::vector<std::string> names;
      for (const Entry& entry : checkpoint_.entries) {
        if (found_.contains(&entry)) names.push_back(entry.name);
      }
      throw NoSuchTensor("that the graph and the checkpoint share matches", glob, names);
    }
  }

  // Nothing shows that two like layers were built in another order, or that spare ones have shifted all
  // numbers.
  void WarnOfTwins() {
    std::map<std::string, const Entry*> matched;
    for (const auto& [entry, name] : users_)
      matched.emplace(Likeness(entry->parameter_name, entry->shape), entry);
    for (const Entry& entry : checkpoint_.entries) {
      const auto twin = matched.find(Likeness(entry.parameter_name, entry.shape));
      if (entry.is_optimizer_state || twin == matched.end() ||
          twin->second->parameter_name == entry.parameter_name)
        continue;
      refit_.warnings.push_back(
          {"MATCHED_BY_NUMBER",
           Format("weights were matched by their layers' numbers, which alone tell {} from {}",
                  Quoted(twin->second->name), Quoted(entry.name)),
           "That is right if training and export built the same layers in the same order. If in doubt, check "
           "the "
           "result with `p2o-client verify`."});
      return;
    }
  }

  const paddle::Program& program_;
  const Checkpoint& checkpoint_;
  const StructuredNames& structured_names_;
  std::span<const std::string> only_;
  const std::stop_token& stop_;
  ParameterLookup lookup_;
  std::set<paddle::VariableId> quantized_;

  std::map<std::string, std::string>
      unfound_;                   // The graph's parameters that nothing matches, by their likeness.
  std::set<const Entry*> found_;  // What matches any of the others.
  std::map<const Entry*, std::string> users_;  // What was matched by number, and its parameter.
  std::vector<std::pair<const std::string*, const Entry*>> taken_;
  std::vector<std::string> kept_;
  std::vector<Problem> problems_;
  Refit refit_;
};

}  // namespace

Refit MatchWeights(const paddle::Program& program, const Checkpoint& checkpoint,
                   const StructuredNames& structured_names, std::span<const std::string> only,
                   const std::stop_token& stop) {
  return Matcher(program, checkpoint, structured_names, only, stop).Run();
}

}  // namespace p2o::checkpoint
