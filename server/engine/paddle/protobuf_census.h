#pragma once

#include "engine/base/byte_source.h"
#include "engine/base/limits.h"

namespace p2o::paddle {

// Throws if a protobuf program passes a limit, or WireError if it is no message. It goes through the file
// with a fixed buffer, and so comes before anything is loaded.
void RequireProtobufWithinLimits(const ByteSource& file, const Limits& limits);

}  // namespace p2o::paddle
