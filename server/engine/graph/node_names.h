#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <unordered_map>
#include <vector>

#include "engine/graph/graph.h"

namespace p2o {

// Hands out each name once. A taken one gets "_1", "_2" and so on.
class UniqueNames {
 public:
  UniqueNames() = default;
  UniqueNames(const UniqueNames&) = delete;
  UniqueNames& operator=(const UniqueNames&) = delete;

  std::string Take(const std::string& wanted);

 private:
  struct Slot {
    size_t hash = 0;
    const std::string* name = nullptr;
  };

  // False if the name is taken.
  bool Insert(const std::string& name);

  std::deque<std::string> taken_;
  // Open addressing, at most half full. A std::unordered_set misses the cache three times as often.
  std::vector<Slot> slots_ = std::vector<Slot>(16);
  std::unordered_map<std::string, int64_t> last_suffix_;
};

// The Paddle operator's first result and the node's type: "conv2d_3.tmp_0/Transpose".
std::string Label(const Node& node);

// Gives each node that has none its final name. Nodes that are added later cannot shift it.
void NameNodes(Graph& graph);

}  // namespace p2o
