#pragma once

#include "engine/ops/lowering.h"

namespace p2o {

inline constexpr std::array<Family, 0> kDetectionFamilies{};

}  // namespace p2o
