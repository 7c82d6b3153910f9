#pragma once

#include "engine/ops/lowering.h"

namespace p2o {

// One file each.
Lowerings CholeskyLowerings();
Lowerings EinsumLowerings();
Lowerings JacobiLowerings();
Lowerings LuLowerings();
Lowerings MatrixProductLowerings();
Lowerings NormLowerings();
Lowerings QrLowerings();

inline constexpr auto kLinalgFamilies = std::to_array<Family>({
    CholeskyLowerings,
    EinsumLowerings,
    JacobiLowerings,
    LuLowerings,
    MatrixProductLowerings,
    NormLowerings,
    QrLowerings,
});

}  // namespace p2o
