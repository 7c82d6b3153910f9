#pragma once

#include "engine/ops/lowering.h"

namespace p2o {

// One file each.
Lowerings CholeskyLowerings();
Lowerings EinsumLowerings();
Lowerings LuLowerings();
Lowerings MatrixProductLowerings();
Lowerings NormLowerings();
Lowerings QrLowerings();

inline constexpr auto kLinalgFamilies = std::to_array<Family>({
    CholeskyLowerings,
    EinsumLowerings,
    LuLowerings,
    MatrixProductLowerings,
    NormLowerings,
    QrLowerings,
});

}  // namespace p2o
