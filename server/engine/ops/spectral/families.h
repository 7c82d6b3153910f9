#pragma once

#include "engine/ops/lowering.h"

namespace p2o {

// One file each.
Lowerings ComplexArithmeticLowerings();
Lowerings FourierLowerings();
Lowerings FramingLowerings();

inline constexpr auto kSpectralFamilies = std::to_array<Family>({
    ComplexArithmeticLowerings,
    FourierLowerings,
    FramingLowerings,
});

}  // namespace p2o
