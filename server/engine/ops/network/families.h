#pragma once

#include "engine/ops/lowering.h"

namespace p2o {

// One file each.
Lowerings ConvolutionLowerings();
Lowerings GridSampleLowerings();
Lowerings InterpolationLowerings();
Lowerings NormalizationLowerings();
Lowerings PoolingLowerings();

inline constexpr auto kNetworkFamilies = std::to_array<Family>({
    ConvolutionLowerings,
    GridSampleLowerings,
    InterpolationLowerings,
    NormalizationLowerings,
    PoolingLowerings,
});

}  // namespace p2o
