#include "engine/checkpoint/parameter_lookup.h"

#include <algorithm>
#include <ranges>
#include <set>
#include <utility>

namespace p2o::checkpoint {
namespace {

constexpr int kDeepestPrefix = 4;

template <typename Index>
std::vector<const Entry*> In(const Index& index, std::string_view key) {
  const auto found = index.find(key);
  return found == index.end() ? std::vector<const Entry*>() : found->second;
}

}  // namespace

ParameterLookup::ParameterLookup(const Checkpoint& checkpoint, StructuredNames structured_names,
                                 const std::function<bool(const Entry&)>& is_wanted)
    : structured_names_(std::move(structured_names)) {
  std::erase_if(structured_names_, [](const auto& names) { return names.second.empty(); });
  for (const Entry& entry : checkpoint.entries) {
    if (entry.is_optimizer_state) continue;
    by_name_[entry.name].push_back(&entry);
    by_key_[std::string_view(entry.name).substr(entry.scope_length)].push_back(&entry);
    if (!entry.parameter_name.empty() && structured_names_.empty())
      by_parameter_[entry.parameter_name].push_back(&entry);
  }
  // Either side may have wrapped the network in another layer.
  for (int depth = 0; depth < kDeepestPrefix; ++depth) {
    FindPrefixes(checkpoint, is_wanted);
    if (!prefixes_.empty() || !DropCommonPrefix()) break;
  }
}

// Those under which the most names are found.
void ParameterLookup::FindPrefixes(const Checkpoint& checkpoint,
                                   const std::function<bool(const Entry&)>& is_wanted) {
  std::set<std::string_view> keys;
  keys.insert_range(structured_names_ | std::views::values);
  std::map<std::string_view, std::pair<bool /*is wanted*/, int64_t /*count*/>> scores;
  for (const Entry& entry : checkpoint.entries) {
    const std::string_view name = entry.name;
    size_t start = 0;
    for (int depth = 0; depth <= kDeepestPrefix && !entry.is_optimizer_state; ++depth) {
      if (keys.contains(name.substr(start))) {
        auto& [has_wanted, count] = scores[name.substr(0, start)];
        has_wanted = has_wanted || is_wanted(entry);
        ++count;
      }
      start = name.find('.', start) + 1;
      if (start == 0) break;
    }
  }
  if (scores.empty()) return;
  const auto best = std::ranges::max(scores | std::views::values);
  for (const auto& [prefix, score] : scores) {
    if (score == best) prefixes_.push_back(prefix);
  }
}

bool ParameterLookup::DropCommonPrefix() {
  const auto keys = structured_names_ | std::views::values;
  const std::string prefix = keys.empty() ? "" : keys.front().substr(0, keys.front().find('.') + 1);
  if (prefix.empty() ||
      !std::ranges::all_of(keys, [&](const std::string& key) { return key.starts_with(prefix); }))
    return false;
  for (std::string& key : keys) key.erase(0, prefix.size());
  return true;
}

std::vector<std::string> ParameterLookup::KeysOf(const std::string& parameter) const {
  std::vector<std::string> keys;
  if (const auto found = structured_names_.find(parameter); found != structured_names_.end()) {
    for (const std::string_view prefix : prefixes_) keys.push_back(std::string(prefix) + found->second);
  }
  return keys;
}

Candidates ParameterLookup::Find(const std::string& parameter) const {
  Candidates found;
  for (const std::string& key : KeysOf(parameter)) found.entries.append_range(In(by_name_, key));
  if (found.entries.empty()) found.entries = In(by_key_, parameter);
  // An export of a copy of the network has names such as linear_0.w_0_deepcopy_144.
  std::string_view name = parameter;
  for (size_t end = name.size(); found.entries.empty() && end != std::string_view::npos;
       end = name.rfind("_deepcopy_")) {
    name = name.substr(0, end);
    found = {In(by_parameter_, name), true};
    if (found.entries.empty()) found.entries = In(by_key_, name);
  }
  return found;
}

}  // namespace p2o::checkpoint
