#pragma once

#include "engine/ops/lowering.h"

namespace p2o {

// One file each.
Lowerings ContinuousLowerings();
Lowerings DiscreteLowerings();
Lowerings GammaLowerings();
Lowerings SampledClassLowerings();

inline constexpr auto kRandomFamilies = std::to_array<Family>({
    ContinuousLowerings,
    DiscreteLowerings,
    GammaLowerings,
    SampledClassLowerings,
});

}  // namespace p2o
