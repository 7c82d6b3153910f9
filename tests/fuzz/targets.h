#pragma once

#include <string>
#include <string_view>

#include "tests/fuzz/mutation.h"

namespace p2o::fuzz {

// Code that takes a stranger's bytes. It must accept them or refuse them with a fit error.
struct Target {
  std::string_view name;
  // Returns the refusal's reason, or "OK". Whatever it throws is a finding.
  std::string (*run)(std::string_view input);
  // Changes an input so that it still parses, perhaps with a part of `donor`. Null if only bytes are mutated.
  std::string (*mutate)(std::string_view input, std::string_view donor, Random& random) = nullptr;
};

// Throws std::invalid_argument for an unknown name.
const Target& TargetNamed(std::string_view name);

}  // namespace p2o::fuzz
