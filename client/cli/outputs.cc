#include "cli/outputs.h"

#include <utf8_validity.h>

#include <algorithm>
#include <array>
#include <system_error>
#include <vector>

namespace p2o::cli {
namespace {

namespace fs = std::filesystem;

// What PaddleX loads beside inference.onnx.
constexpr std::array kSideFiles = {"inference.yml", "infer_cfg.yml", "scaler.pkl"};

bool NamesFolder(const fs::path& path) {
  std::error_code ignored;
  return !path.has_filename() || fs::is_directory(path, ignored);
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
      external_data_name_(arguments.options.external_data_name()) {
  if (external_data_name_.empty()) external_data_name_ = DefaultDataName(model_.filename());
  ValidateExternalDataName(external_data_name_);
  const auto claim = [&](v1::ArtifactKind kind) {
    v1::Artifact artifact;
    artifact.set_kind(kind);
    Claim(PathFor(artifact), Role(kind));
  };
  claim(v1::ARTIFACT_KIND_MODEL);
  if (arguments.options.external_data()) claim(v1::ARTIFACT_KIND_EXTERNAL_DATA);
  if (!arguments.calibration_file.empty()) claim(v1::ARTIFACT_KIND_CALIBRATION_CACHE);
}

fs::path Outputs::PathFor(const v1::Artifact& artifact) const {
  const auto calibration_file = [&](const std::string& usual_name) {
    const fs::path chosen = arguments_.calibration_file;
    if (chosen.empty()) return model_.parent_path() / usual_name;
    return NamesFolder(chosen) ? chosen / usual_name : chosen;
  };
  switch (artifact.kind()) {
    case v1::ARTIFACT_KIND_MODEL:
      return model_;
    case v1::ARTIFACT_KIND_EXTERNAL_DATA:
      return model_.parent_path() / external_data_name_;
    case v1::ARTIFACT_KIND_CALIBRATION_CACHE:
      return calibration_file("calibration.cache");
    case v1::ARTIFACT_KIND_TENSOR_RANGES:
      return calibration_file(model_.stem().native() + ".ranges.json");
    default:
      throw UnknownArtifact(artifact);
  }
}

void Outputs::Claim(const fs::path& path, const std::string& role) {
  const auto [claim, is_new] = roles_.emplace(WritableTarget(path), role);
  if (claim->second != role) {
    throw Error(ErrorKind::kInvalidInput, "OUTPUTS_COLLIDE",
                Format("{} would be both {} and {}", Quoted(path.native()), claim->second, role),
                "Give each its own name, with -o, --external-data-name or --calibration-file.");
  }
  if (!is_new) return;
  const bool is_metadata = std::ranges::any_of(
      arguments_.metadata_files, [&](const std::string& file) { return IsSameFile(path, file); });
  if (is_metadata || input_.Needs(path, arguments_.options)) {
    throw Error(ErrorKind::kInvalidInput, "OUTPUT_IS_INPUT",
                Format("the output {} is {}", Quoted(path.native()),
                       is_metadata ? "a file that --metadata reads" : "one of the model's own files"),
                Format("Give {} another path.", role));
  }
}

ByteSink& Outputs::Open(const v1::Artifact& artifact) {
  const fs::path path = PathFor(artifact);
  Claim(path, Role(artifact.kind()));
  return staged_.Open(path);
}

std::vector<std::string> Outputs::CopySideFiles() {
  const ModelSource source = input_.source();
  const fs::path graph = SelectForInspect(source).graph_file;
  std::vector<std::string> copies;
  for (const char* base : kSideFiles) {
    const std::string name = graph.parent_path() / base;
    const fs::path copy = model_.parent_path() / base;
    const SharedBytes bytes = source.files->Find(name);
    if (!bytes || input_.IsAt(name, copy)) continue;
    Claim(copy, Format("the copy of {}", base));
    staged_.Open(copy).Copy(*bytes, 0, bytes->size());
    copies.push_back(copy);
  }
  return copies;
}

SavedFiles Outputs::Commit(const v1::Report& report) {
  SavedFiles saved;
  if (to_folder_) saved.side_files = CopySideFiles();
  std::vector<fs::path> paths(saved.side_files.begin(), saved.side_files.end());
  saved.artifacts.emplace(v1::ARTIFACT_KIND_MODEL, model_);
  for (const v1::Artifact& artifact : report.artifacts()) {
    if (saved.artifacts.emplace(artifact.kind(), PathFor(artifact)).second)
      paths.push_back(PathFor(artifact));
  }
  paths.push_back(model_);
  staged_.Commit(paths);
  return saved;
}

}  // namespace p2o::cli
