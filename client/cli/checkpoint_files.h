#pragma once

#include <filesystem>
#include <string>

#include "cli/disk_files.h"
#include "engine/pipeline/pipeline.h"

namespace p2o::cli {

// The files on disk that a checkpoint's path stands for.
class CheckpointFiles final : public DiskFiles {
 public:
  // `path` is a file, a prefix, or a folder, whose subfolders are listed too. Throws if it is not there.
  explicit CheckpointFiles(const std::filesystem::path& path);

  CheckpointSource source() const { return {.files = this, .path = chosen_}; }
  // Whether the checkpoint is read from this file, by any name.
  bool Needs(const std::filesystem::path& file) const;

 private:
  std::string chosen_;
};

}  // namespace p2o::cli
