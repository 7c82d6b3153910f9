#pragma once

#include "engine/ops/lowering.h"

namespace p2o {

// One file each.
Lowerings ArrayLowerings();
Lowerings ControlFlowLowerings();
Lowerings DecodingLowerings();
Lowerings LodRecurrentLowerings();
Lowerings OneSequenceLowerings();
Lowerings RecurrentLowerings();

inline constexpr auto kSequenceFamilies = std::to_array<Family>({
    ArrayLowerings,
    ControlFlowLowerings,
    DecodingLowerings,
    LodRecurrentLowerings,
    OneSequenceLowerings,
    RecurrentLowerings,
});

}  // namespace p2o
