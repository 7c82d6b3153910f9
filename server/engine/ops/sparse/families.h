#pragma once

#include "engine/ops/lowering.h"

namespace p2o {

// One file each.
Lowerings NeighborLowerings();
Lowerings SparseElementwiseLowerings();
Lowerings SparseLayoutLowerings();
Lowerings SparseProductLowerings();

inline constexpr auto kSparseFamilies = std::to_array<Family>({
    NeighborLowerings,
    SparseElementwiseLowerings,
    SparseLayoutLowerings,
    SparseProductLowerings,
});

}  // namespace p2o
