#pragma once

#include "engine/ops/lowering.h"

namespace p2o {

// One file each.
Lowerings ArithmeticGradientLowerings();
Lowerings IndexingGradientLowerings();
Lowerings NormalizationGradientLowerings();
Lowerings PointwiseGradientLowerings();
Lowerings ProductGradientLowerings();
Lowerings ReductionGradientLowerings();
Lowerings ShapeGradientLowerings();

inline constexpr auto kGradientFamilies = std::to_array<Family>({
    ArithmeticGradientLowerings,
    IndexingGradientLowerings,
    NormalizationGradientLowerings,
    PointwiseGradientLowerings,
    ProductGradientLowerings,
    ReductionGradientLowerings,
    ShapeGradientLowerings,
});

}  // namespace p2o
