#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "cli/arguments.h"
#include "cli/model_input.h"
#include "cli/saved_files.h"
#include "cli/staged_result.h"

namespace p2o::cli {

// Chooses where each file of a conversion goes. No path comes from the engine or a server. The arguments and
// the input must outlive it.
class Outputs {
 public:
  // Throws if a file that was asked for plainly cannot be written, so that no conversion is wasted.
  Outputs(const Arguments& arguments, const ModelInput& input);

  const std::string& external_data_name() const { return external_data_name_; }

  // Copies what a model folder needs beside the ONNX file, if the output is one. Call it once the input is
  // unpacked.
  void CopySideFiles();
  // Starts the artifact's file, anew if it was started before.
  ByteSink& Open(const v1::Artifact& artifact);
  SavedFiles Commit(const v1::Report& report);
  // See StagedResult::Abandon.
  void Abandon() { staged_.Abandon(); }

 private:
  // Empty for a kind that is unknown.
  std::filesystem::path PathFor(v1::ArtifactKind kind) const;
  std::string Protection(const std::filesystem::path& path) const;

  const Arguments& arguments_;
  const ModelInput& input_;
  bool to_folder_;
  std::filesystem::path model_;
  std::filesystem::path real_model_;  // The side files lie beside it, and are named after it.
  std::string external_data_name_;
  std::vector<std::string> copies_;
  std::set<v1::ArtifactKind> opened_;
  StagedResult staged_;
};

}  // namespace p2o::cli
