#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/paddle/program.h"
#include "engine/paddle/release.h"

namespace p2o::paddle {

// Turns an operation with the old format's names into its canonical form, with Paddle's defaults filled in.
void TranslateLegacy(Operation& operation, Release writer);

struct LegacyName {
  std::string_view name;
  std::string_view canonical;
};

// Every old operator that has a row.
std::vector<LegacyName> LegacyNames();

}  // namespace p2o::paddle
