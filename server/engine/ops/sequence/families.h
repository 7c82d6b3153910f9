#pragma once

#include "engine/ops/lowering.h"

namespace p2o {

// One file each.
Lowerings ArrayLowerings();
Lowerings ControlFlowLowerings();
Lowerings CtcLowerings();
Lowerings DecodingLowerings();
Lowerings LodOperatorLowerings();
Lowerings LodRecurrentLowerings();
Lowerings RecurrentLowerings();

inline constexpr auto kSequenceFamilies = std::to_array<Family>({
    ArrayLowerings,
    ControlFlowLowerings,
    CtcLowerings,
    DecodingLowerings,
    LodOperatorLowerings,
    LodRecurrentLowerings,
    RecurrentLowerings,
});

}  // namespace p2o
