#pragma once

#include <cstdint>

#include "engine/graph/builder.h"

namespace p2o {

// How the spatial axes of a tensor, whose channels are first, are interpolated.
struct Resampling {
  enum class Filter : uint8_t { kNearest, kLinear, kCubic };

  Filter filter = Filter::kNearest;
  Value* size = nullptr;     // The result's spatial lengths.
  Value* factors = nullptr;  // Outputs per input. Null if that is the ratio of the lengths.
  bool align_corners = false;
  bool half_pixel = false;
  bool lone_output_has_no_step = false;  // An axis that shrinks to one element is sampled at its start.
  bool antialias = false;
};

// Computes each source position as Paddle does, and gathers. This is for what ONNX's Resize cannot say.
Value* ResampleByGather(Builder& b, Value* x, const Resampling& how);

}  // namespace p2o
