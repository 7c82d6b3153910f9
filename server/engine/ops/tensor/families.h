#pragma once

#include "engine/ops/lowering.h"

namespace p2o {

// One file each.
Lowerings CreationLowerings();
Lowerings IndexingLowerings();
Lowerings PaddingLowerings();
Lowerings ShapeLowerings();
Lowerings SlicingLowerings();

inline constexpr auto kTensorFamilies = std::to_array<Family>({
    CreationLowerings,
    IndexingLowerings,
    PaddingLowerings,
    ShapeLowerings,
    SlicingLowerings,
});

}  // namespace p2o
