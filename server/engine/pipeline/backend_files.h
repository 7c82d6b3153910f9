#pragma once

// What a backend gets beside the model.

#include "engine/onnx/names.h"
#include "engine/pipeline/artifacts.h"
#include "engine/targets/target.h"

namespace p2o {

// Adds the calibration cache or the ranges, the trtexec command, and the warnings of what the backend
// rejects. The graph and its names must be final.
void AddBackendFiles(Model& model, Names& names, const Target& target, const v1::ConvertOptions& options,
                     Artifacts& artifacts, v1::Report& report);

}  // namespace p2o
