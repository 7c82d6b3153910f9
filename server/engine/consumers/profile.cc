#include "engine/consumers/profile.h"

#include <algorithm>

namespace p2o {

bool Profile::RunsLargeOperator(std::string_view op, int opset) const {
  return std::ranges::any_of(large_operators,
                             [&](const LargeOperator& row) { return row.op == op && row.opsets.Has(opset); });
}

void Profile::Add(std::span<const Quirk> rows) {
  for (const Quirk& row : rows) {
    if (row.versions.Meets(versions)) quirks.push_back(row);
  }
}

void Profile::Lacks(std::span<const std::string_view> ops, Between<Release> lacking) {
  if (!lacking.Meets(versions)) return;
  for (const std::string_view op : ops) quirks.push_back({.op = op, .versions = lacking, .rejects = op});
}

}  // namespace p2o
