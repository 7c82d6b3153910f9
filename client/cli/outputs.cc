#include "cli/outputs.h"

#include <utf8_validity.h>

#include <algorithm>
#include <system_error>

#include "cli/credential_files.h"

namespace p2o::cli {
namespace {

namespace fs = std::filesystem;

bool NamesFolder(const fs::path& path) {
  std::error_code ignored;
  return !path.has_filename() || fs::is_directory(path, ignored);
}

fs::path Followed(const fs::path& path) {
  std::error_code ignored;
  return fs::is_symlink(path, ignored) ? RealPath(path) : path;
}

// The model's name plus ".data", with escapes for what ONNX allows in no location.
std::string DefaultDataName(const std::string& model_name) {
  const std::string wanted = model_name + ".data";
  const bool is_utf8 = utf8_range::IsStructurallyValid(wanted);
  std::string name;
  for (const unsigned char c : wanted) {
    const bool escape = c < ' ' || c == '\\' || (c >= 0x80 && !is_utf8) || (c == '#' && name.empty()) ||
                        (c == '.' && name.ends_with('.'));
    name += escape ? Format("%{:02X}", c) : std::string(1, static_cast<char>(c));
  }
  return name;
}

std::string Role(v1::ArtifactKind kind) {
  return kind == v1::ARTIFACT_KIND_MODEL           ? "the model"
         : kind == v1::ARTIFACT_KIND_EXTERNAL_DATA ? "the external data"
                                                   : "the calibration file";
}

}  // namespace

Outputs::Outputs(const Arguments& arguments, const ModelInput& input)
    : arguments_(arguments),
      input_(input),
      to_folder_(NamesFolder(arguments.output)),
      model_(to_folder_ ? fs::path(arguments.output) / "inference.onnx" : fs::path(arguments.output)),
      real_model_(Followed(model_)),
      external_data_name_(arguments.options.external_data_name()),
      staged_(model_, Role(v1::ARTIFACT_KIND_MODEL),
              {.protection = [this](const fs::path& path) { return Protection(path); },
               .force = arguments.force}) {
  if (external_data_name_.empty()) external_data_name_ = DefaultDataName(real_model_.filename());
  ValidateExternalDataName(external_data_name_);
  if (arguments.options.external_data())
    staged_.ExpectData(PathFor(v1::ARTIFACT_KIND_EXTERNAL_DATA), Role(v1::ARTIFACT_KIND_EXTERNAL_DATA),
                       std::nullopt);
  if (!arguments.calibration_file.empty())
    staged_.Expect(PathFor(v1::ARTIFACT_KIND_CALIBRATION_CACHE), Role(v1::ARTIFACT_KIND_CALIBRATION_CACHE));
}

fs::path Outputs::PathFor(v1::ArtifactKind kind) const {
  const auto calibration_file = [&](const char* ending) {
    const std::string usual_name = real_model_.stem().native() + ending;
    const fs::path chosen = arguments_.calibration_file;
    if (chosen.empty()) return real_model_.parent_path() / usual_name;
    return NamesFolder(chosen) ? chosen / usual_name : Followed(chosen);
  };
  switch (kind) {
    case v1::ARTIFACT_KIND_MODEL:
      return model_;
    case v1::ARTIFACT_KIND_EXTERNAL_DATA:
      return real_model_.parent_path() / external_data_name_;
    case v1::ARTIFACT_KIND_CALIBRATION_CACHE:
      return calibration_file(".calibration.cache");
    case v1::ARTIFACT_KIND_TENSOR_RANGES:
      return calibration_file(".ranges.json");
    default:
      return {};
  }
}

std::string Outputs::Protection(const fs::path& path) const {
  if (!IsTaken(path)) return "";
  const auto is_path = [&](const std::string& file) { return IsSameFile(path, file); };
  if (std::ranges::any_of(arguments_.metadata_files, is_path)) return "a file that --metadata reads";
  if (input_.Needs(path, arguments_.options)) return "one of the model's own files";
  return CredentialAt(path, arguments_.server);
}

void Outputs::CopySideFiles() {
  if (!to_folder_) return;
  const ModelSource source = input_.source();
  const fs::path graph = SelectForInspect(source).graph_file;
  for (const char* base : kPaddleXFiles) {
    const std::string name = graph.parent_path() / base;
    const fs::path copy = model_.parent_path() / base;
    const SharedBytes bytes = source.files->Find(name);
    if (!bytes) continue;
    staged_.OpenSide(copy, Format("the copy of {}", base)).Copy(*bytes, 0, bytes->size());
    if (!input_.IsAt(name, copy)) copies_.push_back(copy);
  }
  staged_.Check();
}

ByteSink& Outputs::Open(const v1::Artifact& artifact) {
  if (artifact.kind() == v1::ARTIFACT_KIND_MODEL) return staged_.Open();
  const fs::path path = PathFor(artifact.kind());
  if (path.empty()) throw UnknownArtifact(artifact);
  if (artifact.kind() == v1::ARTIFACT_KIND_EXTERNAL_DATA)
    staged_.ExpectData(path, Role(artifact.kind()), artifact.size());
  opened_.insert(artifact.kind());
  return staged_.OpenSide(path, Role(artifact.kind()));
}

SavedFiles Outputs::Commit(const v1::Report& report) {
  SavedFiles saved{.artifacts = {{v1::ARTIFACT_KIND_MODEL, model_}}, .side_files = copies_};
  for (const v1::Artifact& artifact : report.artifacts())
    saved.artifacts.emplace(artifact.kind(), PathFor(artifact.kind()));
  for (const v1::ArtifactKind kind : opened_) {
    if (!saved.artifacts.contains(kind)) staged_.Drop(PathFor(kind));
  }
  staged_.Commit();
  return saved;
}

}  // namespace p2o::cli
