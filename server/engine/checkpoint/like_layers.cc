#include "engine/checkpoint/like_layers.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <vector>

#include "engine/checkpoint/parameter_names.h"
#include "engine/graph/type.h"

namespace p2o::checkpoint {
namespace {

// What comes before the last dot, and the rest.
std::pair<std::string_view, std::string_view> Split(std::string_view name) {
  name = WithoutCopyMarks(name);
  const size_t dot = std::min(name.rfind('.'), name.size());
  return {name.substr(0, dot), name.substr(dot)};
}

}  // namespace

std::string Likeness(const Parameter& parameter) {
  const auto [layer, role] = Split(parameter.name);
  std::string kind(layer);
  std::erase_if(kind, absl::ascii_isdigit);
  return kind + std::string(role) + ToString(parameter.shape);
}

std::string LayerOf(std::string_view parameter) {
  // Each parameter of a copied layer has a number of its own, so nothing shows which belong together.
  return std::string(WithoutCopyMarks(parameter) == parameter ? Split(parameter).first : parameter);
}

void LikeLayers::Add(const Parameter& parameter) {
  const std::string_view layer = Split(parameter.name).first;
  // A name such as conv1_weights is the author's, and says which layer it is.
  if (WithoutNumber(layer) != layer)
    names_[Likeness(parameter)].emplace(LayerOf(parameter.name), parameter.name);
}

std::optional<std::string_view> LikeLayers::Twin(const std::string& layer,
                                                 std::span<const Parameter> parameters) const {
  using Layers = std::map<std::string, std::string_view>;
  std::vector<const Layers*> all;
  for (const Parameter& parameter : parameters) {
    const auto found = names_.find(Likeness(parameter));
    if (found == names_.end()) return std::nullopt;
    all.push_back(&found->second);
  }
  for (const auto& [other, name] : *std::ranges::min(all, {}, &Layers::size)) {
    if (other != layer && std::ranges::all_of(all, [&](const Layers* each) { return each->contains(other); }))
      return all.front()->at(other);
  }
  return std::nullopt;
}

}  // namespace p2o::checkpoint
