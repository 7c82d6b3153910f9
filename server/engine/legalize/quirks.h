#pragma once

#include <string_view>
#include <unordered_map>
#include <vector>

#include "engine/consumers/profile.h"

namespace p2o {

// The rows that hold for one profile at one opset, by operator. The profile must outlive it.
class Quirks {
 public:
  Quirks(const Profile& profile, int opset);

  // The replacements for a node's results from the first cure that has any, or nothing.
  Values Cure(const Node& node, Builder& b) const;
  // Applies the first guard that concerns the node.
  void Guard(Node& node, Builder& b) const;
  // Null if no row rejects the node or says that it is miscomputed. The latter comes first.
  const Quirk* Objection(const Node& node) const;

 private:
  using Rows = std::vector<const Quirk*>;

  void Add(const Quirk& row);
  const Rows& RowsOf(const Node& node) const;

  std::unordered_map<std::string_view, Rows> by_operator_;  // Each list has those for any node too.
  Rows for_any_;
};

}  // namespace p2o
