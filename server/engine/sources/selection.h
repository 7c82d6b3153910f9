#pragma once

#include <string>
#include <vector>

#include "engine/sources/model_source.h"
#include "p2o/v1/conversion.pb.h"

namespace p2o {

// The files that a job would read, so that a client uploads no others.
struct FileSelection {
  std::string graph_file;          // Empty for a checkpoint.
  std::string weights_file;        // Empty for one file per weight, and for no weights.
  std::vector<std::string> names;  // The graph file first.
};
FileSelection SelectForConvert(const ModelSource& source, const v1::ConvertOptions& options = {});
FileSelection SelectForInspect(const ModelSource& source);
std::vector<std::string> SelectCheckpoint(const CheckpointSource& source);

}  // namespace p2o
