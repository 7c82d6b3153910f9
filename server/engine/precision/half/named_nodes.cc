#include "engine/precision/half/named_nodes.h"

#include <algorithm>
#include <cctype>
#include <map>

#include "engine/base/cancellation.h"
#include "engine/base/nearest.h"

namespace p2o {
namespace {

using NodesByName = std::map<std::string, std::vector<Node*>>;

std::string Lowered(std::string text) {
  for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return text;
}

std::string Trimmed(const std::string& text) {
  constexpr std::string_view kSpace = " \t\r\n";
  const size_t first = text.find_first_not_of(kSpace);
  return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(kSpace) + 1 - first);
}

void WarnOfUnknown(Model& model, const std::string& name, const NodesByName& known) {
  std::vector<std::string> candidates;
  candidates.reserve(known.size());
  for (const auto& [candidate, nodes] : known) candidates.push_back(candidate);
  model.Warn(nullptr, Reason::kOptionUnused,
             Format("the result has no operator or node {} to keep in float32", Quoted(name)),
             Format("Did you mean {}? An operator that was merged into another goes by that one's name.",
                    NearestNames(name, candidates)));
}

}  // namespace

std::unordered_set<const Node*> NodesNamed(Model& model, std::span<const std::string> names) {
  constexpr int kMostWarnings = 20;  // Each compares its name with every node's.
  std::unordered_set<const Node*> named;
  if (names.empty()) return named;
  NodesByName exact;
  ForEachNode(model.graph(), [&](Node& node) {
    exact[node.name].push_back(&node);
    exact[node.op].push_back(&node);
    if (!node.origin) return;
    exact[node.origin->op].push_back(&node);
    exact[node.origin->location].push_back(&node);
  });
  exact.erase("");
  NodesByName loose;
  for (const auto& [name, nodes] : exact) loose[Lowered(name)].append_range(nodes);

  int warnings = 0;
  for (const std::string& typed : names) {
    ThrowIfCancelled(model.stop());
    const std::string name = exact.contains(typed) ? typed : Trimmed(typed);
    const bool is_exact = exact.contains(name);
    if (!is_exact && !loose.contains(Lowered(name))) {
      if (++warnings <= kMostWarnings) WarnOfUnknown(model, name, exact);
      continue;
    }
    for (Node* node : is_exact ? exact.at(name) : loose.at(Lowered(name))) {
      if (!named.insert(node).second) continue;
      for (const auto& body : node->bodies)
        ForEachNode(*body, [&](const Node& inner) { named.insert(&inner); });
    }
  }
  return named;
}

}  // namespace p2o
