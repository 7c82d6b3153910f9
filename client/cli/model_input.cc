#include "cli/model_input.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <system_error>

#include "cli/external_data.h"
#include "engine/paddle/file_kind.h"

namespace p2o::cli {
namespace {

namespace fs = std::filesystem;

// The archive that `path` is, or leads into. Empty if there is none.
fs::path ArchiveOn(fs::path path) {
  std::error_code ignored;
  while (path.has_relative_path() && !fs::exists(path, ignored)) path = path.parent_path();
  if (!fs::is_regular_file(path, ignored)) return {};
  const SharedBytes file = ModelFiles(path, "").Find(path.filename().native());
  return file && IsArchive(*file) ? path : fs::path();
}

// The rest of a path that leads into the archive, or else nothing.
std::string Inside(const fs::path& archive, const fs::path& path) {
  if (archive.empty() || path.empty()) return "";
  const fs::path start = ArchiveOn(path);
  return IsSameFile(start, archive) ? path.lexically_relative(start) : "";
}

}  // namespace

ModelInput::ModelInput(const fs::path& model, const fs::path& params, const fs::path& checkpoint)
    : model_(model),
      archive_path_(ArchiveOn(model)),
      inside_(Inside(archive_path_, model)),
      weights_inside_(Inside(archive_path_, params)),
      files_(is_archive() ? archive_path_ : model, weights_inside_.empty() ? params : ""),
      scratch_(nullptr, std::fclose) {
  if (!checkpoint.empty()) checkpoint_.emplace(checkpoint);
}

// Not std::tmpfile, which ignores TMPDIR.
int ModelInput::OpenScratch() {
  std::string path = fs::temp_directory_path() / "p2o-archive-XXXXXX";
  const int fd = mkostemp(path.data(), O_CLOEXEC);
  if (fd < 0) throw IoError("create a file in " + Quoted(fs::temp_directory_path().native()));
  unlink(path.c_str());
  scratch_.reset(fdopen(fd, "r+"));
  return fd;
}

void ModelInput::Unpack(const ConverterControl& control) {
  if (!is_archive()) return;
  const JobControl job{.on_progress = [&](const v1::Progress& progress) {
    if (control.deadline && std::chrono::system_clock::now() >= *control.deadline) throw TimedOut();
    control.on_progress(progress);
  }};
  const ModelSource on_disk = files_.source();
  archive_.emplace(on_disk.graph_file, files_.Find(on_disk.graph_file), inside_,
                   UnpackControl{.open_scratch = [this] { return OpenScratch(); }}, job);
  if (!on_disk.weights_file.empty())
    weights_inside_ = archive_->Add(on_disk.weights_file, files_.Find(on_disk.weights_file));
}

ModelSource ModelInput::source() const {
  ModelSource source = archive_ ? archive_->source(weights_inside_) : files_.source();
  if (checkpoint_) source.checkpoint = checkpoint_->source();
  return source;
}

ModelSource ModelInput::SourceToInspect() {
  // Where it is neither, inspecting the folder as a model says why.
  const auto graph_among = [](const std::function<ModelSource()>& files) -> std::optional<std::string> {
    try {
      return SelectForInspect(files()).graph_file;
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::kIo) throw;
      return std::nullopt;
    } catch (const fs::filesystem_error&) {
      return std::nullopt;
    }
  };
  ModelSource model = source();
  const bool is_checkpoint =
      fs::is_directory(model_) && graph_among([&] { return model; }).value_or("").empty() &&
      graph_among([&] { return ModelSource{.files = &checkpoint_.emplace(model_)}; }) == "";
  if (is_checkpoint) return {.files = &*checkpoint_};
  return model;
}

bool ModelInput::Needs(const fs::path& file, const v1::ConvertOptions& options) const {
  if (!fs::exists(file)) return false;
  if (checkpoint_ && checkpoint_->Needs(file)) return true;
  if (is_archive())
    return IsSameFile(file, archive_path_) || IsSameFile(file, files_.PathOf(files_.source().weights_file));
  const auto is_file = [&](const std::string& name) { return IsAt(name, file); };
  if (std::ranges::any_of(kPaddleXFiles, is_file)) return true;
  if (ReadDataReferences(file).is_ours) return false;  // An earlier result. Selecting reads the whole graph.
  if (checkpoint_) {  // It takes the place of the model's files for single weights, which are then unread.
    const fs::path name = fs::relative(file, files_.PathOf("."));
    const SharedBytes bytes = name.empty() || *name.begin() == ".." ? nullptr : files_.Find(name.native());
    if (bytes && paddle::Identify(*bytes) == paddle::FileKind::kWeights) return true;
  }
  if (own_names_.empty()) {
    const FileSelection selection = SelectForConvert(source(), options);
    own_names_ = selection.names;
    // --params and --weights leave these unread.
    for (const char* extension : {".pdiparams", ".pdiparams.info"})
      own_names_.push_back(fs::path(selection.graph_file).replace_extension(extension));
    if (selection.graph_file == "__model__") own_names_.emplace_back("__params__");
  }
  return std::ranges::any_of(own_names_, is_file);
}

bool ModelInput::IsAt(const std::string& name, const fs::path& file) const {
  return !is_archive() && IsSameFile(file, files_.PathOf(name));
}

}  // namespace p2o::cli
