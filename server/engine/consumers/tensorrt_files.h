#pragma once

// What a backend gets beside the model.

#include "engine/onnx/names.h"
#include "engine/report/artifacts.h"
#include "engine/consumers/profile.h"

namespace p2o {

// Completes the ranges that the backend's side file will list, and renames the tensors whose names that file
// cannot hold. It comes before the model's Names are made.
void PrepareBackendFiles(Model& model, const Target& target);

// Adds the calibration cache or the ranges, the trtexec command, and the warnings of what the backend
// rejects. The graph and its names must be final.
void AddBackendFiles(Model& model, Names& names, const Target& target, const v1::ConvertOptions& options,
                     Artifacts& artifacts, v1::Report& report);

}  // namespace p2o
