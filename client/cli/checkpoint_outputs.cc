#include "cli/checkpoint_outputs.h"

#include <string>

#include "cli/credential_files.h"

namespace p2o::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* kConfigRole = "the checkpoint's config";

std::string Protection(const fs::path& path, const Arguments& arguments, const CheckpointFiles& input) {
  if (IsSameFile(path, arguments.bert_config_file) || input.Needs(path)) return "one of the files to be read";
  return CredentialAt(path, arguments.server);
}

}  // namespace

CheckpointOutputs::CheckpointOutputs(const Arguments& arguments, const CheckpointFiles& input)
    : output_(arguments.output),
      is_folder_(arguments.checkpoint_options.format() == v1::CHECKPOINT_FORMAT_PADDLE_FOLDER),
      staged_(output_, "the checkpoint",
              {.protection = [&](const fs::path& path) { return Protection(path, arguments, input); },
               .force = arguments.force,
               .is_folder = is_folder_}) {
  const v1::CheckpointOptions& options = arguments.checkpoint_options;
  if (options.bert_config().empty() || options.bert_names() == v1::BERT_NAMES_BARE_ENCODER) return;
  config_ = (output_.has_filename() ? output_ : output_.parent_path()).parent_path() / "config.json";
  staged_.Expect(config_, kConfigRole);
}

ByteSink& CheckpointOutputs::Open(const v1::Artifact& artifact) {
  if (artifact.kind() == v1::ARTIFACT_KIND_VARIABLE && is_folder_)
    return staged_.OpenInFolder(artifact.name());
  if (artifact.kind() == v1::ARTIFACT_KIND_CHECKPOINT && !is_folder_) return staged_.Open();
  if (artifact.kind() != v1::ARTIFACT_KIND_CONFIG || config_.empty()) throw UnknownArtifact(artifact);
  has_config_ = true;
  return staged_.OpenSide(config_, kConfigRole);
}

SavedFiles CheckpointOutputs::Commit() {
  staged_.Commit();
  SavedFiles saved;
  saved.artifacts[v1::ARTIFACT_KIND_CHECKPOINT] = output_;
  if (has_config_) saved.artifacts[v1::ARTIFACT_KIND_CONFIG] = config_;
  return saved;
}

}  // namespace p2o::cli
