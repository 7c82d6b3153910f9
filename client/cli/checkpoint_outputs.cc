#include "cli/checkpoint_outputs.h"

#include <vector>

namespace p2o::cli {

namespace fs = std::filesystem;

CheckpointOutputs::CheckpointOutputs(const Arguments& arguments, const CheckpointFiles& input)
    : output_(arguments.output) {
  const v1::CheckpointOptions& options = arguments.checkpoint_options;
  if (options.format() == v1::CHECKPOINT_FORMAT_PADDLE_FOLDER) folder_.emplace(output_);
  if (!options.bert_config().empty() && options.bert_names() != v1::BERT_NAMES_BARE_ENCODER)
    config_ = (output_.has_filename() ? output_ : output_.parent_path()).parent_path() / "config.json";
  for (const fs::path& path : {folder_ ? fs::path() : output_, config_}) {
    if (path.empty()) continue;
    WritableTarget(path);
    if (!IsSameFile(path, arguments.bert_config_file) && !input.Needs(path)) continue;
    throw Error(ErrorKind::kInvalidInput, "OUTPUT_IS_INPUT",
                Format("the output {} is one of the files to be read", Quoted(path.native())),
                "Give -o another path, or another folder.");
  }
}

ByteSink& CheckpointOutputs::Open(const v1::Artifact& artifact) {
  if (artifact.kind() == v1::ARTIFACT_KIND_VARIABLE && folder_) return folder_->Open(artifact.name());
  if (artifact.kind() == v1::ARTIFACT_KIND_CHECKPOINT && !folder_) return files_.Open(output_);
  if (artifact.kind() != v1::ARTIFACT_KIND_CONFIG || config_.empty()) throw UnknownArtifact(artifact);
  has_config_ = true;
  return files_.Open(config_);
}

SavedFiles CheckpointOutputs::Commit() {
  SavedFiles saved;
  saved.artifacts[v1::ARTIFACT_KIND_CHECKPOINT] = output_;
  std::vector<fs::path> paths;
  if (has_config_) paths.emplace_back(saved.artifacts[v1::ARTIFACT_KIND_CONFIG] = config_);
  if (folder_) {
    folder_->Commit();
  } else {
    paths.push_back(output_);
  }
  files_.Commit(paths);
  return saved;
}

void CheckpointOutputs::Abandon() {
  files_.Abandon();
  if (folder_) folder_->Abandon();
}

}  // namespace p2o::cli
