#pragma once

// Paddle's quantization as three composite nodes. What they become depends on the backend, so they stay whole
// until precision/quantization/ expands them.

#include <cstdint>
#include <optional>

#include "engine/graph/builder.h"

namespace p2o {

// The values that a quantized tensor can hold: the multiples of range / levels.
struct Grid {
  Value* range = nullptr;  // float32. A scalar, or a vector along `axis`.
  float levels = 127;
  std::optional<int64_t> axis;
  // The integers start at -levels and ties go away from zero. Otherwise they start one lower, and ties go to
  // the even neighbour.
  bool is_symmetric = false;
};

enum class Composite : uint8_t {
  kQuantize,      // Reals to integers, which Paddle holds in a real type.
  kDequantize,    // Integers to reals.
  kFakeQuantize,  // The one after the other.
};

// The result is float32. A range with one element serves the whole tensor, whatever the axis.
Value* EmitComposite(Builder& b, Composite kind, Value* x, Grid grid);

// Unset for any other node, and for null.
std::optional<Composite> CompositeOf(const Node* node);
Grid GridOf(const Node& composite);

// A scalar as it is, or a vector laid along `axis` so that it broadcasts against `x`.
Value* AlongAxis(Builder& b, Value* vector, const Value* x, std::optional<int64_t> axis);

// Notes the largest magnitude that a calibration saw in `x`, unless one is noted already.
void NoteRange(Value* x, double range);

}  // namespace p2o
