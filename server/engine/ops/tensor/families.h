#pragma once

#include "engine/ops/lowering.h"

namespace p2o {

// One file each.
Lowerings CreationLowerings();
Lowerings DiagonalLowerings();
Lowerings GatheringLowerings();
Lowerings JoiningLowerings();
Lowerings PaddingLowerings();
Lowerings RangeLowerings();
Lowerings RepetitionLowerings();
Lowerings ScatteringLowerings();
Lowerings ShapeLowerings();
Lowerings ShiftingLowerings();
Lowerings SlicingLowerings();

inline constexpr auto kTensorFamilies = std::to_array<Family>({
    CreationLowerings,
    DiagonalLowerings,
    GatheringLowerings,
    JoiningLowerings,
    PaddingLowerings,
    RangeLowerings,
    RepetitionLowerings,
    ScatteringLowerings,
    ShapeLowerings,
    ShiftingLowerings,
    SlicingLowerings,
});

}  // namespace p2o
