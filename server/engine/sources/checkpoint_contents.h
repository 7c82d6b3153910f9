#pragma once

#include <optional>

#include "engine/checkpoint/checkpoint.h"
#include "engine/checkpoint/locate.h"
#include "engine/report/job.h"
#include "engine/sources/model_source.h"
#include "p2o/v1/checkpoint.pb.h"

namespace p2o {

v1::CheckpointContents ToMessage(const checkpoint::Location& location,
                                 const checkpoint::Checkpoint& checkpoint);

// The checkpoint that stands where an inspection expects a model. Unset if there is a graph, or neither.
std::optional<checkpoint::Location> CheckpointInPlaceOfModel(const ModelSource& source);

v1::Inspection InspectCheckpoint(const FileSet& files, const checkpoint::Location& location,
                                 const JobControl& control);

}  // namespace p2o
