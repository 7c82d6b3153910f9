#pragma once

#include <limits>
#include <optional>
#include <vector>

#include "engine/ops/network/window.h"

namespace p2o {

// What Paddle gives for a window that holds only padding.
inline constexpr double kEmptyMaximum = std::numeric_limits<float>::lowest();

// Gives the end of each axis the padding that its last window reaches. This stands in for ceil_mode, on which
// Paddle, ONNX and the runtimes all differ, and also covers a kernel that is larger than the input.
Window ReadPoolWindow(const Op& op, const Value* x);

// True if ONNX's pools take this padding as attributes.
bool FitsPoolAttributes(const Window& window);

// The kernel of an adaptive pool to `size`, if that is known to divide the spatial lengths of `x`.
std::optional<std::vector<int64_t>> EvenKernel(const Value* x, const std::vector<int64_t>& size);

}  // namespace p2o
