#pragma once

#include "engine/ops/lowering.h"

namespace p2o {

// One file each.
Lowerings BoxCodingLowerings();
Lowerings DeformableConvolutionLowerings();
Lowerings LodLowerings();
Lowerings NmsLowerings();
Lowerings PriorLowerings();
Lowerings ProposalLowerings();
Lowerings RegionPoolingLowerings();

inline constexpr auto kDetectionFamilies = std::to_array<Family>({
    BoxCodingLowerings,
    DeformableConvolutionLowerings,
    LodLowerings,
    NmsLowerings,
    PriorLowerings,
    ProposalLowerings,
    RegionPoolingLowerings,
});

}  // namespace p2o
