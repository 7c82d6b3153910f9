#pragma once

// The options that say which consumer a model is for.

#include "engine/consumers/profile.h"
#include "p2o/v1/conversion.pb.h"

namespace p2o {

// Throws if the options are not valid, or contradict each other.
Target TargetOf(const v1::ConvertOptions& options);

// The opset to try first: the one asked for, or else the default, as far as the target reads it.
int FirstOpset(const v1::ConvertOptions& options, const Target& target);

// Fills in the defaults of `backend`, `tensorrt_version` and `explicit_quantization`.
void ResolveBackendOptions(v1::ConvertOptions& options);

}  // namespace p2o
