#pragma once

// Attention, for kernels that take less than ONNX allows. Each gives another Attention.

#include "engine/graph/builder.h"

namespace p2o {

// Pads each axis that is empty at run time to a length of 1, and cuts the result back.
Values AttentionOnFilledAxes(const Node& node, Builder& b);

// Makes more queries of the heads that share their keys. The mask must be the same for all heads.
Values AttentionWithoutGroups(const Node& node, Builder& b);

}  // namespace p2o
