#pragma once

#include <filesystem>

#include "cli/arguments.h"
#include "cli/checkpoint_files.h"
#include "cli/saved_files.h"
#include "cli/staged_result.h"

namespace p2o::cli {

// Chooses where the files of a converted checkpoint go. The arguments and the input must outlive it.
class CheckpointOutputs {
 public:
  // Throws if they plainly cannot be written, so that no conversion is wasted.
  CheckpointOutputs(const Arguments& arguments, const CheckpointFiles& input);

  // Starts the artifact's file, anew if it was started before.
  ByteSink& Open(const v1::Artifact& artifact);
  SavedFiles Commit();
  // See StagedResult::Abandon.
  void Abandon() { staged_.Abandon(); }

 private:
  std::filesystem::path output_;
  std::filesystem::path config_;  // Empty if none was asked for.
  bool has_config_ = false;
  bool is_folder_;
  StagedResult staged_;
};

}  // namespace p2o::cli
