#pragma once

#include "engine/ops/lowering.h"

namespace p2o {

// One file each.
Lowerings ConvolutionLowerings();
Lowerings FusedLowerings();
Lowerings GridSampleLowerings();
Lowerings IndexedPoolingLowerings();
Lowerings InterpolationLowerings();
Lowerings NormalizationLowerings();
Lowerings PatchLowerings();
Lowerings PoolingLowerings();
Lowerings ShufflingLowerings();

inline constexpr auto kNetworkFamilies = std::to_array<Family>({
    ConvolutionLowerings,
    FusedLowerings,
    GridSampleLowerings,
    IndexedPoolingLowerings,
    InterpolationLowerings,
    NormalizationLowerings,
    PatchLowerings,
    PoolingLowerings,
    ShufflingLowerings,
});

}  // namespace p2o
