#pragma once

#include <string>
#include <string_view>

namespace p2o {

bool IsUtf8(std::string_view text);

// The text itself if it is UTF-8. Otherwise each byte that is not ASCII becomes "%XX": in another encoding,
// the bytes that happen to form a character do not mean it.
std::string AsUtf8(std::string_view text);

}  // namespace p2o
