#pragma once

// What is true of ONNX's operators, whatever their operands and whoever runs them. traits.cc has the table.

#include <cstdint>
#include <utility>

#include "engine/graph/graph.h"

namespace p2o {

enum class Trait : uint32_t {
  // How it computes.
  kElementwise = 1 << 0,  // Each element comes from the same element of its operands.
  kBroadcasts = 1 << 1,   // The result has the shape that all its operands broadcast to.
  kCompares = 1 << 2,
  kReshapes = 1 << 3,    // It changes the shape, and keeps the order of the elements.
  kRearranges = 1 << 4,  // It moves the first operand's elements, to places that do not depend on them.
  kSelects = 1 << 5,     // It picks among the first operand's elements, without spreading them.
  kAverages = 1 << 6,
  kCombines = 1 << 7,  // It makes one of many elements, and leaves a lone one as it is.
  kPools = 1 << 8,
  kConvolves = 1 << 9,
  kMultipliesMatrices = 1 << 10,
  kRecurrent = 1 << 11,
  kRandom = 1 << 12,
  kReadsOnlyShape = 1 << 13,

  // How large its results are.
  kBounded = 1 << 14,  // Small, whatever it is given.
  kWithinOne = 1 << 15,
  kNeverNegative = 1 << 16,
  kNeverGrows = 1 << 17,  // No larger than the first operand. kSelects and kAverages imply it.
  kWidens = 1 << 18,      // Far larger than its operands, perhaps.

  // How it takes a lower precision.
  kNeverRounds = 1 << 19,      // It moves, picks or compares numbers, and so does as well in any type.
  kStaysFloat32 = 1 << 20,     // In float16 its results would mean little, or kernels are missing or slow.
  kWideWithin = 1 << 21,       // It holds numbers that are far larger than its results.
  kHasParameters = 1 << 22,    // Its constants are a bias, a variance or a slope, which may be next to zero.
  kReadsPositions = 1 << 23,   // The operands after the first say where to sample it.
  kMagnifiesErrors = 1 << 24,  // A rounding error in an operand can change the result altogether.
  kWorksOnIntegers = 1 << 25,  // It commonly has a kernel for quantized tensors. kSelects implies it.
};

// Either of the two.
constexpr Trait operator|(Trait a, Trait b) {
  return static_cast<Trait>(std::to_underlying(a) | std::to_underlying(b));
}

// True for a standard node whose operator has any of the traits.
bool Has(const Node& node, Trait traits);

}  // namespace p2o
