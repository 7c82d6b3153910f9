#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace p2o {

struct Lowering;

// Null if the canonical operator has no lowering.
const Lowering* FindLowering(std::string_view type);

// The operators that have a lowering, under every name that a file may give them, sorted.
std::vector<std::string> SupportedOperators();

}  // namespace p2o
