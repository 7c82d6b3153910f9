#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "engine/graph/graph.h"

namespace p2o {

// Hands out each name once. A taken one gets "_1", "_2" and so on.
class UniqueNames {
 public:
  std::string Take(const std::string& wanted);

 private:
  std::unordered_set<std::string> taken_;
  std::unordered_map<std::string, int64_t> last_suffix_;
};

// The Paddle operator's first result and the node's type: "conv2d_3.tmp_0/Transpose".
std::string Label(const Node& node);

// Gives each node that has none its final name. Nodes that are added later cannot shift it.
void NameNodes(Graph& graph);

}  // namespace p2o
