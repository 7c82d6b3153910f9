#pragma once

#include <span>

#include "engine/consumers/quirk.h"

namespace p2o {

// Gives each node the first row that changes it. New nodes are not visited, so a cure may emit its node
// again.
void ApplyOnce(std::span<const Quirk> rows, Model& model);

}  // namespace p2o
