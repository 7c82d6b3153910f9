#pragma once

#include <functional>
#include <set>
#include <string>
#include <string_view>

namespace p2o::paddle {

// Operators, as the file names them, whose ports and attributes a reader leaves as the file has them.
using Untranslated = std::set<std::string, std::less<>>;

// The type of such an operation is this, and then its name.
inline constexpr std::string_view kUntranslatedPrefix = "untranslated.";

}  // namespace p2o::paddle
