#include "engine/report/artifacts.h"

#include <utf8_validity.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "engine/base/invalid_option.h"
#include "engine/base/mention.h"
#include "engine/consumers/profile.h"
#include "engine/onnx/writer.h"
#include "engine/report/hashing_sink.h"

namespace p2o {

void ValidateExternalDataName(std::string_view name) {
  const auto is_forbidden = [](unsigned char c) { return c == '/' || c == '\\' || c < ' '; };
  // ONNX's checker refuses ".." anywhere, and takes a leading '#' for data in memory.
  if (std::ranges::none_of(name, is_forbidden) && name != "." && !name.contains("..") &&
      !name.starts_with('#') && utf8_range::IsStructurallyValid(name)) {
    return;
  }
  throw InvalidOption(
      Format("{} cannot be the name of the external data", Quoted(name)),
      "The file lies beside the model. Give a plain name such as weights.data, with no folder, no \"..\" "
      "and no leading \"#\".");
}

void Artifacts::Add(v1::ArtifactKind kind, std::string name, std::string bytes) {
  Add(kind, std::move(name), {MemoryBytes(std::move(bytes))});
}

void Artifacts::Add(v1::ArtifactKind kind, std::string name, std::vector<SharedBytes> pieces) {
  files_.emplace(kind, File{std::move(name), std::move(pieces)});
}

void Artifacts::AddSideFiles(SideFiles files, v1::Report& report) {
  if (!files.calibration_cache.empty())
    Add(v1::ARTIFACT_KIND_CALIBRATION_CACHE, std::string(kCacheLabel), std::move(files.calibration_cache));
  if (!files.ranges.empty())
    Add(v1::ARTIFACT_KIND_TENSOR_RANGES, "model.ranges.json", std::move(files.ranges));
  report.set_trtexec_command(std::move(files.build_command));
}

void Artifacts::AddModel(Skeleton skeleton, v1::Report& report) {
  v1::ConvertOptions& options = *report.mutable_options();
  ExternalData external{.name = options.external_data_name(), .always = options.external_data()};
  if (external.name.empty()) external.name = Format("{}.data", kModelLabel);
  OnnxFiles onnx = LayOut(std::move(skeleton), external);
  Add(v1::ARTIFACT_KIND_MODEL, std::string(kModelLabel), std::move(onnx.model));

  const bool has_data = !onnx.data.empty();
  options.set_external_data(has_data);
  options.set_external_data_name(has_data ? external.name : "");
  if (has_data) {
    Add(v1::ARTIFACT_KIND_EXTERNAL_DATA, external.name, std::move(onnx.data));
  } else if (external.always) {
    *report.add_warnings() =
        ToMessage({.reason = Reason::kOptionUnused,
                   .message = "the model has no weight above 1 KiB to store as external data",
                   .remedy = Format("Leave out {}.", Mention(Option::kExternalData))});
  }
}

void Artifacts::Write(const OpenArtifact& open, bool sha256, const Stages& stages,
                      google::protobuf::RepeatedPtrField<v1::Artifact>& written) const {
  constexpr int64_t kStepBytes = 8 << 20;
  int64_t total = 0;
  for (const auto& [kind, file] : files_) total += SizeOf(file.pieces);
  int64_t done = 0;
  int64_t reported = 0;
  for (const auto& [kind, file] : files_) {
    v1::Artifact& artifact = *written.Add();
    artifact.set_kind(kind);
    artifact.set_name(file.name);
    artifact.set_size(SizeOf(file.pieces));
    ByteSink* sink = &open(artifact);
    std::optional<HashingSink> hashing;
    if (sha256) sink = &hashing.emplace(*sink);
    for (const SharedBytes& piece : file.pieces) {
      for (int64_t offset = 0; offset < piece->size(); offset += kStepBytes) {
        const int64_t count = std::min(kStepBytes, piece->size() - offset);
        sink->Copy(*piece, offset, count);
        done += count;
        if (done - reported >= kStepBytes || done == total)
          stages.Announce(v1::STAGE_WRITE, reported = done, total);
      }
    }
    if (hashing) artifact.set_sha256(hashing->Finish());
  }
}

}  // namespace p2o
