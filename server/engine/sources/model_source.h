#pragma once

#include <string>

#include "engine/base/file_set.h"

namespace p2o {

// A checkpoint among files, which must include those of subfolders.
struct CheckpointSource {
  const FileSet* files = nullptr;
  std::string path;  // A file, a TensorFlow prefix or a folder. Empty for the only checkpoint, or the latest.
};

// A model among files. The engine works out what the caller leaves empty.
struct ModelSource {
  const FileSet* files = nullptr;
  std::string graph_file;
  std::string weights_file;
  CheckpointSource checkpoint;  // If it has files, its tensors replace the weights.
};

}  // namespace p2o
