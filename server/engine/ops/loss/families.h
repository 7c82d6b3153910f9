#pragma once

#include "engine/ops/lowering.h"

namespace p2o {

// One file each.
Lowerings AlignmentLossLowerings();
Lowerings ClassificationLossLowerings();
Lowerings PointwiseLossLowerings();
Lowerings YoloLossLowerings();

inline constexpr auto kLossFamilies = std::to_array<Family>({
    AlignmentLossLowerings,
    ClassificationLossLowerings,
    PointwiseLossLowerings,
    YoloLossLowerings,
});

}  // namespace p2o
