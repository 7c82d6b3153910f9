#include "engine/ops/quantization/int8_kernels.h"

#include <algorithm>
#include <cmath>

#include "engine/base/vector_targets.h"
// Highway includes this file again for each target.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/ops/quantization/int8_kernels.cc"
#include <hwy/foreach_target.h>  // NOLINT(misc-header-include-cycle)
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace p2o::HWY_NAMESPACE {  // NOLINT(readability-identifier-naming)
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Selections stand for Min and Max, which differ between targets on NaN.
void QuantizeVectors(std::span<float> values, const Grid& grid, std::span<const float> ranges,
                     std::span<const float> multipliers) {
  const hn::ScalableTag<float> d;
  const auto highest = Set(d, grid.levels);
  const auto lowest = Set(d, -grid.levels - 1);
  size_t i = 0;
  for (; i + Lanes(d) <= values.size(); i += Lanes(d)) {
    auto x = LoadU(d, &values[i]);
    if (grid.is_symmetric) {
      const auto range = LoadU(d, &ranges[i]);
      x = IfThenElse(Lt(x, Neg(range)), Neg(range), x);
      x = IfThenElse(Lt(range, x), range, x);
    }
    x = Mul(x, LoadU(d, &multipliers[i]));
    auto magnitude = Abs(x);
    // Adding a half would also carry the float just below one half up to 1.
    magnitude = grid.is_symmetric ? Floor(Add(magnitude, Set(d, 0x1.fffffep-2F))) : Round(magnitude);
    x = CopySignToAbs(magnitude, x);
    StoreU(IfThenElse(Gt(x, lowest), IfThenElse(Lt(highest, x), highest, x), lowest), d, &values[i]);
  }
  for (; i < values.size(); ++i) values[i] = Quantized(values[i], grid, ranges[i], multipliers[i]);
}

void PackVectors(std::span<const float> integers, std::span<std::byte> bytes) {
  const hn::ScalableTag<float> d;
  const hn::Rebind<int32_t, decltype(d)> wide;
  const hn::Rebind<uint32_t, decltype(d)> bits;
  const hn::Rebind<uint8_t, decltype(d)> narrow;
  size_t i = 0;
  for (; i + Lanes(d) <= integers.size(); i += Lanes(d)) {
    const auto x = BitCast(bits, ConvertTo(wide, LoadU(d, &integers[i])));
    StoreU(TruncateTo(narrow, x), narrow, reinterpret_cast<uint8_t*>(&bytes[i]));
  }
  for (; i < integers.size(); ++i) bytes[i] = static_cast<std::byte>(static_cast<int>(integers[i]));
}

}  // namespace
}  // namespace p2o::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace p2o {

HWY_EXPORT(QuantizeVectors);
HWY_EXPORT(PackVectors);

float Quantized(float x, const Grid& grid, float range, float multiplier) {
  const float integer = grid.is_symmetric ? std::round(multiplier * std::min(std::max(x, -range), range))
                                          : std::nearbyint(multiplier * x);
  return integer > -grid.levels - 1 ? std::min(integer, grid.levels) : -grid.levels - 1;
}

void Quantize(std::span<float> values, const Grid& grid, std::span<const float> ranges,
              std::span<const float> multipliers) {
  HWY_DYNAMIC_DISPATCH(QuantizeVectors)(values, grid, ranges, multipliers);
}

void PackBytes(std::span<const float> integers, std::span<std::byte> bytes) {
  HWY_DYNAMIC_DISPATCH(PackVectors)(integers, bytes);
}

}  // namespace p2o
#endif
