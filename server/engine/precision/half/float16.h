#pragma once

// IEEE binary16, rounded to nearest with ties to even. A cast to _Float16 gives the same, but without -mf16c
// it is a library call for each element.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

namespace p2o {

inline constexpr float kLargestHalf = 65504;
inline constexpr float kSmallestNormalHalf = 0x1p-14F;
inline constexpr float kLargestVanishing = 0x1p-25F;

inline bool OverflowsHalf(float x) { return std::abs(x) >= 65520 && std::isfinite(x); }
inline bool VanishesInHalf(float x) { return std::abs(x) <= kLargestVanishing && x != 0; }

// The power of two whose last float32 digit is worth the last float16 digit of `magnitude`. Adding it lets
// the processor do the rounding.
inline float HalfRounder(float magnitude) {
  const uint32_t exponent = std::bit_cast<uint32_t>(std::max(magnitude, kSmallestNormalHalf)) >> 23;
  return std::bit_cast<float>((exponent + 13) << 23);
}

// The float16 nearest to `x`, which may be infinite.
inline float RoundedToHalf(float x) {
  const float magnitude = std::abs(x);
  if (magnitude >= 65520) return std::copysign(std::numeric_limits<float>::infinity(), x);
  const float rounder = HalfRounder(magnitude);
  return std::copysign((magnitude + rounder) - rounder, x);  // NaN stays NaN.
}

// Keeps a finite number finite.
inline float ClampedToHalf(float x) { return OverflowsHalf(x) ? std::copysign(kLargestHalf, x) : x; }

inline uint16_t HalfBits(float x) {
  const uint32_t sign = std::bit_cast<uint32_t>(x) >> 31 << 15;
  const float magnitude = std::abs(x);
  if (std::isnan(x)) return sign | 0x7e00;
  if (magnitude >= 65520) return sign | 0x7c00;
  const float rounder = HalfRounder(magnitude);
  const auto rounder_bits = std::bit_cast<uint32_t>(rounder);
  // The digits include the leading one, which carries into the exponent.
  const uint32_t digits = std::bit_cast<uint32_t>(magnitude + rounder) - rounder_bits;
  return sign | ((((rounder_bits >> 23) - 126) << 10) + digits);
}

}  // namespace p2o
