#pragma once

// Finds a graph's parameters in a checkpoint.
//
// The graph knows parameter names (linear_0.w_0), and a state dict structured ones (head.weight). The
// export's .pdiparams.info connects the two for certain. Without it there is only the checkpoint's own table,
// whose parameter names count the layers that its process built, and so shift if that built any more.

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "engine/checkpoint/checkpoint.h"

namespace p2o::checkpoint {

// Each parameter's key in the exported network's state dict, or "" if it has none.
using StructuredNames = std::map<std::string, std::string>;

struct Candidates {
  std::vector<const Entry*> entries;
  bool by_number = false;  // Found through the checkpoint's own table.
};

// The checkpoint must outlive it.
class ParameterLookup {
 public:
  // If the checkpoint holds several networks, `is_wanted` says among which tensors to look for this one.
  ParameterLookup(const Checkpoint& checkpoint, StructuredNames structured_names,
                  const std::function<bool(const Entry&)>& is_wanted);

  Candidates Find(const std::string& parameter) const;
  // The keys that it would have in this checkpoint, if the export tells.
  std::vector<std::string> KeysOf(const std::string& parameter) const;

 private:
  using Index = std::map<std::string_view, std::vector<const Entry*>>;

  void FindPrefixes(const Checkpoint& checkpoint, const std::function<bool(const Entry&)>& is_wanted);
  bool DropCommonPrefix();

  StructuredNames structured_names_;
  std::vector<std::string_view> prefixes_;  // What the checkpoint has before those names, such as "model.".
  Index by_name_;
  Index by_key_;  // Within a nested dict too.
  Index by_parameter_;
};

}  // namespace p2o::checkpoint
