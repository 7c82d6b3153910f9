#pragma once

#include <span>
#include <stop_token>

#include "engine/checkpoint/checkpoint.h"

namespace p2o::checkpoint {

// A state dict that torch.load(weights_only=True) accepts. It is a zip of one folder, which holds `data.pkl`,
// `version`, and under `data/` the elements of each tensor.
Pieces WritePyTorch(std::span<const Entry> entries, const std::stop_token& stop);

}  // namespace p2o::checkpoint
