#include "cli/model_files.h"

#include <algorithm>
#include <array>
#include <system_error>
#include <utility>

#include "engine/base/mention.h"

namespace p2o::cli {
namespace {

namespace fs = std::filesystem;

bool LooksLikeModelFile(std::string_view name) {
  constexpr std::array kEndings = {".pdmodel", ".json",  ".pdiparams", "model",
                                   "model__",  "params", "params__"};
  return std::ranges::any_of(kEndings, [&](const char* ending) { return name.ends_with(ending); });
}

// Opens no file, as a subfolder may as well hold a dataset.
bool HoldsModelFile(const fs::path& folder) {
  std::error_code failure;
  for (fs::directory_iterator entry(folder, failure), end; entry != end; entry.increment(failure)) {
    const fs::path& path = entry->path();
    if (path.extension() == ".pdmodel" || path.extension() == ".pdiparams" || path.filename() == "__model__")
      return true;
    if (path.filename() == "params" && fs::is_regular_file(folder / "model", failure)) return true;
  }
  return false;
}

}  // namespace

ModelFiles::ModelFiles(const fs::path& model, const fs::path& params) : DiskFiles(model) {
  std::error_code ignored;
  is_folder_ = fs::is_directory(model, ignored);
  if (is_folder_) {
    List("");
  } else if (IsReadableFile(model)) {
    graph_file_ = model.filename();
    List("");
  } else {
    if (model.has_filename() && fs::is_directory(folder(), ignored)) List(model.filename().native());
    if (Names().empty() && unreadable_.empty()) {
      throw NotThere(model,
                     "Give the model's folder, its graph file (.json, .pdmodel or __model__), or that file's "
                     "path without the extension.");
    }
  }
  if (!params.empty()) AddParams(params);
  std::ranges::sort(unreadable_, {}, &Problem::message);
}

// Lists the folder's top level: all of it, or only the files called `stem` plus an extension.
void ModelFiles::List(std::string_view stem) {
  std::vector<std::string> names;
  for (const fs::path& path : Entries()) {
    if (!stem.empty() && path.stem().native() != stem) continue;
    try {
      if (IsReadableFile(path)) names.push_back(path.filename());
    } catch (const Error& error) {
      if (LooksLikeModelFile(path.native())) unreadable_.push_back(error.problems().front());
    }
  }
  SetNames(std::move(names));
}

void ModelFiles::AddParams(const fs::path& params) {
  if (!IsReadableFile(params))
    throw NotThere(params, Format("Give {} the weights file, such as inference.pdiparams.",
                                  Mention(Option::kParamsFile)));
  params_ = params;
  weights_file_ = params.filename();
  if (!fs::equivalent(FolderOf(params), folder())) {
    // The slash keeps the name apart from those of the model's folder.
    weights_file_ = Format("{}/{}", fs::canonical(FolderOf(params)).filename().native(), weights_file_);
  }
}

fs::path ModelFiles::PathOf(std::string_view name) const {
  return name == weights_file_ ? params_ : DiskFiles::PathOf(name);
}

std::vector<std::string> ModelFiles::SubfoldersWithModels() const {
  std::vector<std::string> paths;
  if (!is_folder_) return paths;
  std::error_code failure;
  for (fs::directory_iterator entry(folder(), failure), end; entry != end; entry.increment(failure)) {
    if (HoldsModelFile(entry->path())) paths.push_back(entry->path());
  }
  std::ranges::sort(paths);
  return paths;
}

}  // namespace p2o::cli
