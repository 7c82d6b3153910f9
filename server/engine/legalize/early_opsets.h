#pragma once

#include <span>

#include "engine/consumers/quirk.h"

namespace p2o {

// What ONNX itself lacks before some opset, whoever the consumer is. They come after a profile's own rows.
std::span<const Quirk> EarlyOpsetQuirks();

}  // namespace p2o
