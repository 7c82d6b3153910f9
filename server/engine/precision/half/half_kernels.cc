#include "engine/precision/half/half_kernels.h"

#include <cstring>

#include "engine/base/vector_targets.h"
#include "engine/precision/half/float16.h"
// Highway includes this file again for each target.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/precision/half/half_kernels.cc"
#include <hwy/foreach_target.h>  // NOLINT(misc-header-include-cycle)
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace p2o::HWY_NAMESPACE {  // NOLINT(readability-identifier-naming)
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Both kernels leave a vector to the scalar rules if it holds a NaN, or a number that they must clamp or
// count.

void NarrowVectors(std::span<const float> floats, std::span<std::byte> halves) {
  const hn::ScalableTag<float> d;
  const hn::Rebind<hwy::float16_t, decltype(d)> half;
  const hn::Repartition<uint8_t, decltype(half)> bytes;
  for (size_t i = 0; i < floats.size(); i += Lanes(d)) {
    if (i + Lanes(d) <= floats.size()) {
      const auto x = LoadU(d, &floats[i]);
      if (AllTrue(d, Le(Abs(x), Set(d, kLargestHalf)))) {
        StoreU(BitCast(bytes, DemoteTo(half, x)), bytes, reinterpret_cast<uint8_t*>(&halves[2 * i]));
        continue;
      }
    }
    for (size_t j = i; j < std::min(i + Lanes(d), floats.size()); ++j) {
      const uint16_t bits = HalfBits(ClampedToHalf(floats[j]));
      std::memcpy(&halves[2 * j], &bits, 2);
    }
  }
}

void SurveyVectors(std::span<const float> floats, HalfFit& fit) {
  const hn::ScalableTag<float> d;
  auto largest = Zero(d);
  for (size_t i = 0; i < floats.size(); i += Lanes(d)) {
    if (i + Lanes(d) <= floats.size()) {
      const auto x = Abs(LoadU(d, &floats[i]));
      const auto is_kept = Or(Gt(x, Set(d, kLargestVanishing)), Eq(x, Zero(d)));
      if (AllTrue(d, And(is_kept, Le(x, Set(d, kLargestHalf))))) {
        largest = Max(largest, x);
        continue;
      }
    }
    for (const float x : floats.subspan(i, std::min(Lanes(d), floats.size() - i))) {
      fit.clamped += OverflowsHalf(x);
      fit.flushed += VanishesInHalf(x);
      if (std::isfinite(x)) fit.largest = std::max(fit.largest, std::abs(x));
    }
  }
  fit.largest = std::max(fit.largest, ReduceMax(d, largest));
}

}  // namespace
}  // namespace p2o::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace p2o {

HWY_EXPORT(NarrowVectors);
HWY_EXPORT(SurveyVectors);

void Narrow(std::span<const float> floats, std::span<std::byte> halves) {
  HWY_DYNAMIC_DISPATCH(NarrowVectors)(floats, halves);
}

void Survey(std::span<const float> floats, HalfFit& fit) { HWY_DYNAMIC_DISPATCH(SurveyVectors)(floats, fit); }

}  // namespace p2o
#endif
