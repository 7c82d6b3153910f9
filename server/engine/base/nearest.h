#pragma once

#include <span>
#include <string>
#include <string_view>

namespace p2o {

// The few `names` that are spelt most like `typed`, quoted and joined for a message: "a", "b" or "c".
std::string NearestNames(std::string_view typed, std::span<const std::string> names);

}  // namespace p2o
