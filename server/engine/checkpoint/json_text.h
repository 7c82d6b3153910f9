#pragma once

#include <string>
#include <string_view>

namespace p2o::checkpoint {

// UTF-8 text as a JSON string, with its quotes.
std::string JsonString(std::string_view text);

}  // namespace p2o::checkpoint
