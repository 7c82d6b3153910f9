#pragma once

#include <string_view>

namespace p2o {

// True for the attributes that a lowering may leave unread, whatever they hold.
bool IsInertAttribute(std::string_view name);

}  // namespace p2o
