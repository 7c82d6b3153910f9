#pragma once

#include "engine/ops/lowering.h"

namespace p2o {

// One file each.
Lowerings ControlFlowLowerings();
Lowerings RecurrentLowerings();
Lowerings ViterbiLowerings();

inline constexpr auto kSequenceFamilies = std::to_array<Family>({
    ControlFlowLowerings,
    RecurrentLowerings,
    ViterbiLowerings,
});

}  // namespace p2o
