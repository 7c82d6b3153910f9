#include "engine/consumers/profile.h"

namespace p2o {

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
