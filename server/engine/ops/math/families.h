#pragma once

#include "engine/ops/lowering.h"

namespace p2o {

// One file each.
Lowerings ActivationLowerings();
Lowerings ArithmeticLowerings();
Lowerings ComparisonLowerings();
Lowerings ReductionLowerings();
Lowerings UnaryMathLowerings();

inline constexpr auto kMathFamilies = std::to_array<Family>({
    ActivationLowerings,
    ArithmeticLowerings,
    ComparisonLowerings,
    ReductionLowerings,
    UnaryMathLowerings,
});

}  // namespace p2o
