#include "engine/checkpoint/refit.h"

#include <crc32c/crc32c.h>

#include <algorithm>
#include <set>
#include <utility>

#include "engine/base/file_names.h"
#include "engine/base/mention.h"
#include "engine/checkpoint/edits.h"
#include "engine/checkpoint/like_layers.h"
#include "engine/checkpoint/parameter_names.h"
#include "engine/checkpoint/scan.h"
#include "engine/graph/type.h"

namespace p2o::checkpoint {
namespace {

using Entries = std::vector<const Entry*>;

std::string RenameRemedy() {
  return Format("Convert the checkpoint with {} to give its tensors the graph's names, or export again.",
                Mention(Option::kRenames));
}

// Paddle's versions disagree on whether a scalar has the shape [] or [1].
Shape Canonical(const Shape& shape) { return shape.empty() ? Shape{1} : shape; }

Parameter AsParameter(const paddle::Variable& weight) {
  return {weight.name, Canonical(weight.shape.value_or(Shape()))};
}

Parameter AsParameter(const Entry& entry) {
  return {entry.parameter_name.empty() ? std::string_view(entry.name).substr(entry.scope_length)
                                       : entry.parameter_name,
          Canonical(entry.shape)};
}

// The size and the checksum. Tensors that differ pass for equal once in 2^32 times.
std::pair<int64_t, uint32_t> Digest(const ByteSource& bytes, const std::stop_token& stop) {
  uint32_t crc = 0;
  Scan(bytes, stop,
       [&](std::span<const uint8_t> piece) { crc = crc32c::Extend(crc, piece.data(), piece.size()); });
  return {bytes.size(), crc};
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
          const StructuredNames& structured_names, const RefitOptions& options, const std::stop_token& stop)
      : program_(program),
        checkpoint_(checkpoint),
        structured_names_(structured_names),
        only_(options.only),
        same_layer_order_(options.same_layer_order),
        stop_(stop),
        lookup_(checkpoint, structured_names, [this](const Entry& entry) { return IsChosen(entry.name); }) {
    FindQuantized(program.main, quantized_);
  }

  Refit Run() && {
    std::vector<std::pair<paddle::VariableId, Candidates>> all;
    for (const paddle::VariableId id : program_.weights) {
      const paddle::Variable& weight = program_.variables[id];
      Candidates candidates = lookup_.Find(weight.name);
      if (candidates.entries.empty()) unfound_.emplace(Likeness(AsParameter(weight)), weight.name);
      found_.insert_range(candidates.entries);
      if (weight.is_used) all.emplace_back(id, std::move(candidates));
    }
    for (auto& [id, candidates] : all) {
      Match(id, std::move(candidates));
      refit_.is_complete &= refit_.weights.contains(id);
    }
    if (!problems_.empty()) throw Error(std::move(problems_));
    RequireEveryGlobUsed();
    if (!same_layer_order_) RequireKnownOrder();
    FindLeftovers();
    if (!kept_.empty()) {
      refit_.warnings.push_back(
          {Reason::kKeptFromExport,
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
      unmatched_.push_back(id);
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
          {Reason::kAmbiguousParameter,
           Format("{} could be {} or {}", Quoted(name), Quoted(entry.name), Quoted((*rival)->name)),
           Format("Choose with {}, as in {}.", Mention(Option::kOnlyWeights),
                  Mention(Option::kOnlyWeights, "model.*"))});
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
    if (IsCodeTensor(name) || (structured != structured_names_.end() && !has_key)) {
      kept_.push_back(name);
      return;
    }
    problems_.push_back({Reason::kMissingParameter,
                         Format("the checkpoint has nothing for the graph's parameter {}{}", Quoted(name),
                                has_key ? Format(" ({})", Quoted(structured->second)) : ""),
                         Format("It is another network's, or its process built the layers in another order. "
                                "{} To replace only some "
                                "weights, use {}.",
                                RenameRemedy(), Mention(Option::kOnlyWeights))});
  }

  bool IsTrustworthy(const std::string& name, const Entry& entry) {
    const auto [user, is_first] = users_.emplace(&entry, name);
    const auto twin = unfound_.find(Likeness({name, Canonical(entry.shape)}));
    // Without --only, a parameter that was not found is reported itself.
    if (is_first && (twin == unfound_.end() || only_.empty())) return true;
    problems_.push_back(
        {Reason::kAmbiguousParameter,
         Format("{} could be the graph's {} or its {}: only the layers' numbers tell them apart",
                Quoted(entry.name), Quoted(name), Quoted(is_first ? twin->second : user->second)),
         RenameRemedy()});
    return false;
  }

  void Take(paddle::VariableId id, const Entry& entry) {
    const paddle::Variable& weight = program_.variables[id];
    const Shape shape = weight.shape.value_or(entry.shape);
    if (quantized_.contains(id)) {
      problems_.push_back(
          {Reason::kQuantizedParameter,
           Format("the graph holds {} quantized, with scales that belong to the exported weights",
                  Quoted(weight.name)),
           "Export the checkpoint again."});
    } else if (entry.type->name != Name(weight.dtype) || Canonical(shape) != Canonical(entry.shape)) {
      problems_.push_back(
          {Reason::kWeightsMismatch,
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
  void RequireKnownOrder() const {
    LikeLayers trained;
    LikeLayers exported;
    for (const Entry& entry : checkpoint_.entries) {
      if (!entry.is_optimizer_state) trained.Add(AsParameter(entry));
    }
    for (const paddle::VariableId id : program_.weights) {
      Parameter parameter = AsParameter(program_.variables[id]);
      parameter.name = WithoutCopyMarks(parameter.name);  // The export may be of a copy of the whole network.
      exported.Add(parameter);
    }
    // By the layer's name in the checkpoint, and in the graph.
    std::map<std::pair<std::string, std::string>, std::vector<Parameter>> layers;
    for (const auto& [entry, name] : users_) {
      const Parameter parameter = AsParameter(*entry);
      layers[{LayerOf(parameter.name), LayerOf(WithoutCopyMarks(name))}].push_back(parameter);
    }
    for (const auto& [names, parameters] : layers) {
      std::optional<std::string_view> twin = trained.Twin(names.first, parameters);
      if (!twin) twin = exported.Twin(names.second, parameters);
      if (!twin) continue;
      throw Error(Reason::kMatchedByNumber,
                  Format("only the order in which their layers were built tells {} from {}",
                         Quoted(parameters.front().name), Quoted(*twin)),
                  Format("If training and export built the same layers in the same order, state that with "
                         "{}. Otherwise load the checkpoint into its network and export again.",
                         Mention(Option::kSameLayerOrder)));
    }
  }

  void FindLeftovers() {
    std::set<std::string_view> found_parameters;  // A tied weight is stored once for each of its names.
    for (const Entry* entry : found_) found_parameters.insert(entry->parameter_name);
    found_parameters.erase("");
    // A layer's parameter is no buffer, so the two kinds are held apart. A tensor without Paddle's name may
    // be either.
    for (const bool of_layers : {false, true}) {
      std::map<Shape, Leftovers> by_shape;
      for (const paddle::VariableId id : unmatched_) {
        const Parameter weight = AsParameter(program_.variables[id]);
        if (IsLayerParameter(weight.name) == of_layers) by_shape[weight.shape].weights.push_back(id);
      }
      std::set<Shape> chosen_shapes;
      for (const auto& [shape, leftovers] : by_shape) {
        const auto is_chosen = [&](auto id) {
          return only_.empty() || IsChosen(program_.variables[id].name);
        };
        if (std::ranges::any_of(leftovers.weights, is_chosen)) chosen_shapes.insert(shape);
      }
      for (const Entry& entry : checkpoint_.entries) {
        const auto [name, shape] = AsParameter(entry);
        if (entry.is_optimizer_state || found_.contains(&entry) || found_parameters.contains(name) ||
            !by_shape.contains(shape) || (of_layers ? IsCodeTensor(name) : IsLayerParameter(name)))
          continue;
        if (chosen_shapes.contains(shape) || IsChosen(entry.name)) by_shape[shape].entries.push_back(&entry);
      }
      for (auto& [shape, leftovers] : by_shape) {
        if (!leftovers.entries.empty()) refit_.leftovers.push_back(std::move(leftovers));
      }
    }
  }

  const paddle::Program& program_;
  const Checkpoint& checkpoint_;
  const StructuredNames& structured_names_;
  std::span<const std::string> only_;
  bool same_layer_order_;
  const std::stop_token& stop_;
  ParameterLookup lookup_;
  std::set<paddle::VariableId> quantized_;

  std::map<std::string, std::string>
      unfound_;                   // The graph's parameters that nothing matches, by their likeness.
  std::set<const Entry*> found_;  // What matches any of the others.
  std::map<const Entry*, std::string> users_;  // What was matched by number, and its parameter.
  std::vector<std::pair<const std::string*, const Entry*>> taken_;
  std::vector<paddle::VariableId> unmatched_;
  std::vector<std::string> kept_;
  std::vector<Problem> problems_;
  Refit refit_;
};

}  // namespace

Refit MatchWeights(const paddle::Program& program, const Checkpoint& checkpoint,
                   const StructuredNames& structured_names, const RefitOptions& options,
                   const std::stop_token& stop) {
  return Matcher(program, checkpoint, structured_names, options, stop).Run();
}

void RequireNoStaleWeights(const paddle::Program& program, std::span<const Leftovers> leftovers,
                           const std::stop_token& stop) {
  std::vector<Problem> problems;
  for (const auto& [weights, entries] : leftovers) {
    // A tensor that the export has already, such as a table of anchors, changes nothing whichever it is.
    std::set<std::pair<int64_t, uint32_t>> exported;
    std::vector<std::string> names;
    for (const paddle::VariableId id : weights) {
      exported.insert(Digest(*program.variables[id].data->bytes(), stop));
      names.push_back(program.variables[id].name);
    }
    const auto newer = std::ranges::find_if(
        entries, [&](const Entry* entry) { return !exported.contains(Digest(*entry->bytes, stop)); });
    if (newer == entries.end()) continue;
    problems.push_back(
        {Reason::kStaleWeight,
         Format("the checkpoint's {} is unused, and may be the new value of {}the graph's {}",
                Quoted((*newer)->name), names.size() > 1 ? "one of " : "", Listed(names)),
         Format("If it is not, choose the other tensors with {}. If it is, first convert the checkpoint "
                "to give it the graph's name: {}",
                Mention(Option::kOnlyWeights), Mention(Option::kRenames, (*newer)->name, names.front()))});
  }
  if (!problems.empty()) throw Error(std::move(problems));
}

}  // namespace p2o::checkpoint
