#pragma once

#include <onnx/defs/schema.h>

namespace p2o {

// Some of ONNX's inference functions compute lengths in int or in floating point. This mends a schema's, so
// that it gives a long length exactly or leaves it unknown, and fails for one past 64 bits.
void MendLongLengths(onnx::OpSchema& schema);

}  // namespace p2o
