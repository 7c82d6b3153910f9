#pragma once

#include "engine/ops/lowering.h"

namespace p2o {

// One file each.
Lowerings ActivationLowerings();
Lowerings ArithmeticLowerings();
Lowerings BitwiseLowerings();
Lowerings ComparisonLowerings();
Lowerings CountingLowerings();
Lowerings CumulativeLowerings();
Lowerings DivisionLowerings();
Lowerings GammaFunctionLowerings();
Lowerings ReductionLowerings();
Lowerings RocCurveLowerings();
Lowerings SoftmaxLowerings();
Lowerings SortingLowerings();
Lowerings TabulatedFunctionLowerings();
Lowerings UnaryMathLowerings();
Lowerings UniqueLowerings();

inline constexpr auto kMathFamilies = std::to_array<Family>({
    ActivationLowerings,
    ArithmeticLowerings,
    BitwiseLowerings,
    ComparisonLowerings,
    CountingLowerings,
    CumulativeLowerings,
    DivisionLowerings,
    GammaFunctionLowerings,
    ReductionLowerings,
    RocCurveLowerings,
    SoftmaxLowerings,
    SortingLowerings,
    TabulatedFunctionLowerings,
    UnaryMathLowerings,
    UniqueLowerings,
});

}  // namespace p2o
