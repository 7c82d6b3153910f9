#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/checkpoint/checkpoint.h"
#include "engine/paddle/program.h"
#include "engine/report/job.h"
#include "engine/sources/model_source.h"

namespace p2o {

struct ChosenWeights {
  std::string weights_file;        // The export's combined one, if it was needed.
  std::vector<std::string> files;  // All of the model's that were read.
  // Of a checkpoint, whose checksums are yet to be verified.
  checkpoint::Checkpoint checkpoint;
  int64_t replaced = 0;
};

// Attaches the export's weights, or those of the source's checkpoint. It then opens the export's only if an
// output depends on one that is not replaced.
ChosenWeights AttachChosenWeights(const ModelSource& source, const std::string& graph_file,
                                  const v1::ConvertOptions& options, const JobControl& control,
                                  paddle::Program& program);

}  // namespace p2o
