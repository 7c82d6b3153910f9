#pragma once

// The engine's only entry point. Its functions may run on any number of threads at once. Each throws
// Error and nothing else.

#include <string_view>

#include "engine/report/job.h"
#include "engine/sources/model_source.h"
#include "engine/sources/selection.h"
#include "p2o/v1/checkpoint.pb.h"
#include "p2o/v1/conversion.pb.h"

namespace p2o {

v1::Report Convert(const ModelSource& source, const v1::ConvertOptions& options, const OpenArtifact& open,
                   const JobControl& control = {});

v1::CheckpointReport ConvertCheckpoint(const CheckpointSource& source, const v1::CheckpointOptions& options,
                                       const OpenArtifact& open, const JobControl& control = {});

struct InspectOptions {
  v1::ConvertOptions conversion;  // Renames and FP16 are left out.
  bool list_tensors = false;
};

// Reads the graph alone. It throws if that is unreadable, and lists the problems of a readable one. Where
// there is a checkpoint and no graph, it lists the tensors.
v1::Inspection Inspect(const ModelSource& source, const InspectOptions& options = {},
                       const JobControl& control = {});

v1::Capabilities GetCapabilities();

std::string_view Version();

// Throws if no model could be converted with these options, so that a server can refuse before the upload.
void ValidateOptions(const v1::ConvertOptions& options);
void ValidateOptions(const v1::CheckpointOptions& options);

}  // namespace p2o
