#pragma once

#include "engine/ops/lowering.h"

namespace p2o {

// One file each.
Lowerings DequantizerLowerings();
Lowerings QuantizerLowerings();

inline constexpr auto kQuantizationFamilies = std::to_array<Family>({
    DequantizerLowerings,
    QuantizerLowerings,
});

}  // namespace p2o
