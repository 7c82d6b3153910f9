#include "engine/graph/node_names.h"

namespace p2o {

std::string UniqueNames::Take(const std::string& wanted) {
  std::string name = wanted;
  while (!taken_.insert(name).second) name = wanted + "_" + std::to_string(++last_suffix_[wanted]);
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
