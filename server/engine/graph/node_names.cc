#include "engine/graph/node_names.h"

#include <utility>

namespace p2o {

bool UniqueNames::Insert(const std::string& name) {
  const auto find = [this](const Slot& wanted) -> Slot& {
    for (size_t i = wanted.hash;; ++i) {
      Slot& slot = slots_[i & (slots_.size() - 1)];
      if (!slot.name || (slot.hash == wanted.hash && *slot.name == *wanted.name)) return slot;
    }
  };
  const size_t hash = std::hash<std::string>()(name);
  Slot& place = find({hash, &name});
  if (place.name) return false;
  place = {hash, &taken_.emplace_back(name)};
  if (2 * taken_.size() > slots_.size()) {
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
      if (slot.name) find(slot) = slot;
    }
  }
  return true;
}

std::string UniqueNames::Take(const std::string& wanted) {
  std::string name = wanted;
  while (!Insert(name)) name = wanted + "_" + std::to_string(++last_suffix_[wanted]);
  return name;
}

std::string Label(const Node& node) { return node.origin ? node.origin->location + "/" + node.op : node.op; }

void NameNodes(Graph& graph) {
  UniqueNames names;
  ForEachNode(graph, [&](const Node& node) {
    if (!node.name.empty()) names.Take(node.name);
  });
  ForEachNode(graph, [&](Node& node) {
    if (node.name.empty()) node.name = names.Take(Label(node));
  });
}

}  // namespace p2o
