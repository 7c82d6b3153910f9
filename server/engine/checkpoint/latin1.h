#pragma once

#include <stop_token>
#include <string_view>

#include "engine/base/byte_source.h"

namespace p2o::checkpoint {

// One byte for each character of a UTF-8 text, which is how a pickle of protocol 2 holds bytes. The text is
// scanned once now, and decoded piece by piece as the result is read. `file` is for messages.
SharedBytes Latin1Bytes(std::string_view file, SharedBytes text, const std::stop_token& stop);

}  // namespace p2o::checkpoint
