#pragma once

#include "engine/ops/lowering.h"

namespace p2o {

// One file each.
Lowerings MatrixProductLowerings();

inline constexpr auto kLinalgFamilies = std::to_array<Family>({
    MatrixProductLowerings,
});

}  // namespace p2o
