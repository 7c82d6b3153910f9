#pragma once

#include "engine/base/byte_source.h"
#include "engine/base/limits.h"

namespace p2o::paddle {

// Throws if a large `.json` passes a limit. It goes through the file with a fixed buffer, and so comes before
// the parser, which takes up to 14 times the file's size. It judges no syntax and may miss an excess that is
// oddly spelt: the reader has the last word.
void RequirePirWithinLimits(const ByteSource& file, const Limits& limits);

}  // namespace p2o::paddle
