#include "engine/graph/scaling_kernels.h"

#include "engine/base/vector_targets.h"
// Highway includes this file again for each target.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/graph/scaling_kernels.cc"
#include <hwy/foreach_target.h>  // NOLINT(misc-header-include-cycle)
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace p2o::HWY_NAMESPACE {  // NOLINT(readability-identifier-naming)
namespace {

namespace hn = hwy::HWY_NAMESPACE;

void MultiplyByOne(std::span<float> values, float factor) {
  const hn::ScalableTag<float> d;
  size_t i = 0;
  for (; i + Lanes(d) <= values.size(); i += Lanes(d))
    StoreU(Mul(LoadU(d, &values[i]), Set(d, factor)), d, &values[i]);
  for (; i < values.size(); ++i) values[i] *= factor;
}

void MultiplyByEach(std::span<float> values, std::span<const float> factors) {
  const hn::ScalableTag<float> d;
  size_t i = 0;
  for (; i + Lanes(d) <= values.size(); i += Lanes(d))
    StoreU(Mul(LoadU(d, &values[i]), LoadU(d, &factors[i])), d, &values[i]);
  for (; i < values.size(); ++i) values[i] *= factors[i];
}

}  // namespace
}  // namespace p2o::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace p2o {

HWY_EXPORT(MultiplyByOne);
HWY_EXPORT(MultiplyByEach);

void Multiply(std::span<float> values, float factor) { HWY_DYNAMIC_DISPATCH(MultiplyByOne)(values, factor); }

void Multiply(std::span<float> values, std::span<const float> factors) {
  HWY_DYNAMIC_DISPATCH(MultiplyByEach)(values, factors);
}

}  // namespace p2o
#endif
