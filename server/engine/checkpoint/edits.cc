#include "engine/checkpoint/edits.h"

#include <fnmatch.h>

#include <algorithm>
#include <map>

#include "engine/base/invalid_option.h"
#include "engine/base/mention.h"
#include "engine/base/nearest.h"
#include "engine/checkpoint/pdparams.h"
#include "engine/checkpoint/safetensors.h"

namespace p2o::checkpoint {
namespace {

std::vector<std::string> NamesOf(const Checkpoint& checkpoint) {
  std::vector<std::string> names;
  names.reserve(checkpoint.entries.size());
  for (const Entry& entry : checkpoint.entries) names.push_back(entry.name);
  return names;
}

template <typename Predicate>
void DropIf(Checkpoint& checkpoint, DropReason reason, const Predicate& drops) {
  std::erase_if(checkpoint.entries, [&](const Entry& entry) {
    if (!drops(entry)) return false;
    checkpoint.dropped.push_back({entry.name, reason});
    return true;
  });
}

}  // namespace

bool Matches(const std::string& glob, const std::string& name) {
  return !name.empty() && (glob == name || fnmatch(glob.c_str(), name.c_str(), 0) == 0);
}

Error NoSuchTensor(std::string_view missing, std::string_view typed, std::span<const std::string> names) {
  return {Reason::kUnknownName, Format("no tensor {} {}", missing, Quoted(typed)),
          Format("{}Inspect the checkpoint to see its names.",
                 names.empty() ? "" : Format("Did you mean {}? ", NearestNames(typed, names)))};
}

void DropOptimizerState(Checkpoint& checkpoint) {
  DropIf(checkpoint, DropReason::kOptimizerState,
         [](const Entry& entry) { return entry.is_optimizer_state; });
}

void KeepOnly(std::span<const std::string> globs, Checkpoint& checkpoint) {
  const auto selects = [](const std::string& glob, const Entry& entry) {
    return Matches(glob, entry.name) || Matches(glob, entry.source_name);
  };
  for (const std::string& glob : globs) {
    if (std::ranges::any_of(checkpoint.entries, [&](const Entry& entry) { return selects(glob, entry); }))
      continue;
    const auto was_dropped = [&](const Dropped& dropped) {
      return dropped.reason == DropReason::kOptimizerState && Matches(glob, dropped.name);
    };
    if (std::ranges::none_of(checkpoint.dropped, was_dropped))
      throw NoSuchTensor("matches", glob, NamesOf(checkpoint));
    throw Error(Reason::kNothingToWrite, Quoted(glob) + " matches only optimizer state",
                Format("To keep that, add {}.", Mention(Option::kKeepOptimizer)));
  }
  DropIf(checkpoint, DropReason::kNotSelected, [&](const Entry& entry) {
    return !globs.empty() &&
           std::ranges::none_of(globs, [&](const std::string& glob) { return selects(glob, entry); });
  });
}

void StripPrefix(std::string_view prefix, Checkpoint& checkpoint) {
  if (prefix.empty()) return;
  // People type "bert" for "bert.", and then mean neither that dot to stay nor "bert_head" to be cut.
  const auto is_whole_part = [&](const Entry& entry) {
    return entry.name.starts_with(prefix) && entry.name.find_first_of("./", prefix.size()) == prefix.size();
  };
  const bool lacks_separator = std::ranges::any_of(checkpoint.entries, is_whole_part);
  bool is_used = false;
  for (Entry& entry : checkpoint.entries) {
    if (lacks_separator ? !is_whole_part(entry) : !entry.name.starts_with(prefix)) continue;
    is_used = true;
    const size_t length = prefix.size() + (lacks_separator ? 1 : 0);
    if (length == entry.name.size()) {
      throw InvalidOption(Format("without its prefix, {} would have no name", Quoted(entry.name)),
                          "Strip a shorter prefix.");
    }
    entry.name.erase(0, length);
  }
  if (!is_used) throw NoSuchTensor("starts with", prefix, NamesOf(checkpoint));
}

void RenameAll(std::span<const std::pair<std::string, std::string>> renames, Checkpoint& checkpoint) {
  std::map<std::string, Entry*> by_name;
  for (Entry& entry : checkpoint.entries) by_name.emplace(entry.name, &entry);
  for (Entry& entry : checkpoint.entries) by_name.emplace(entry.source_name, &entry);
  by_name.erase("");
  std::map<Entry*, std::string> new_names;
  for (const auto& [old_name, new_name] : renames) {
    const auto found = by_name.find(old_name);
    if (found == by_name.end()) throw NoSuchTensor("to rename is called", old_name, NamesOf(checkpoint));
    if (new_names.emplace(found->second, new_name).first->second != new_name) {
      throw InvalidOption(Quoted(old_name) + " is renamed twice", "Give each tensor one new name.");
    }
  }
  for (const auto& [entry, name] : new_names) entry->name = name;
}

void RequireDistinctNames(std::span<const Entry> entries) {
  // The formats' own keys.
  std::map<std::string_view, const Entry*> owners = {
      {kMetadata, nullptr}, {kNameTable, nullptr}, {kCutTensors, nullptr}};
  std::vector<Problem> problems;
  for (const Entry& entry : entries) {
    const auto [owner, is_new] = owners.emplace(entry.name, &entry);
    if (is_new) continue;
    problems.push_back({Reason::kNamesCollide,
                        owner->second == nullptr
                            ? Format("no tensor can be named {}, which a format reserves", Quoted(entry.name))
                            : Format("{} and {} would both be named {}", Quoted(owner->second->source_name),
                                     Quoted(entry.source_name), Quoted(entry.name)),
                        "Give each tensor a name of its own."});
  }
  if (!problems.empty()) throw Error(std::move(problems));
}

}  // namespace p2o::checkpoint
