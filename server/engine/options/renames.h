#pragma once

#include "engine/graph/model.h"

namespace p2o {

namespace v1 {
class ConvertOptions;
}

// Applies the options' `renames` to the inputs and outputs, all at once, so that two names may be swapped.
void Rename(const v1::ConvertOptions& options, Model& model);

}  // namespace p2o
