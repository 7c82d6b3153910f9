#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "cli/arguments.h"
#include "cli/model_input.h"
#include "cli/saved_files.h"
#include "cli/staged_files.h"

namespace p2o::cli {

// Chooses where each file of a conversion goes, and sees that none replaces an input or another. No path
// comes from the engine or a server. The arguments must outlive it.
class Outputs {
 public:
  // Throws if a file that was asked for plainly cannot be written, so that no conversion is wasted.
  Outputs(const Arguments& arguments, const ModelInput& input);

  const std::string& external_data_name() const { return external_data_name_; }

  // Starts the artifact's file, anew if it was started before.
  ByteSink& Open(const v1::Artifact& artifact);
  // Copies the side files, and puts everything in place, the model last.
  SavedFiles Commit(const v1::Report& report);
  // See StagedFiles::Abandon.
  void Abandon() { staged_.Abandon(); }

 private:
  std::filesystem::path PathFor(const v1::Artifact& artifact) const;
  // `role` says what the file is, for a message. Claiming a path again for the same role is harmless.
  void Claim(const std::filesystem::path& path, const std::string& role);
  std::vector<std::string> CopySideFiles();

  const Arguments& arguments_;
  const ModelInput& input_;
  bool to_folder_;
  std::filesystem::path model_;
  std::string external_data_name_;
  std::map<std::filesystem::path, std::string> roles_;  // By the file that is really written.
  StagedFiles staged_;
};

}  // namespace p2o::cli
