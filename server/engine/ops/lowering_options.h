#pragma once

namespace p2o {

// The caller's choices that change what an operator is lowered to.
struct LoweringOptions {};

}  // namespace p2o
