#include "cli/checkpoint_files.h"

#include <algorithm>
#include <system_error>
#include <vector>

namespace p2o::cli {
namespace {

namespace fs = std::filesystem;

// It lists what cannot be read too, so that no variable is passed over in silence.
std::vector<std::string> AllUnder(const fs::path& folder) {
  constexpr int64_t kMostEntries = 1'000'000;  // Links to folders may form a cycle.
  std::vector<std::string> names;
  int64_t count = 0;
  for (const fs::directory_entry& entry :
       fs::recursive_directory_iterator(folder, fs::directory_options::follow_directory_symlink)) {
    if (++count > kMostEntries) {
      throw Error(Reason::kTooManyFiles,
                  Format("{} holds more than {} files", Quoted(folder.native()), kMostEntries),
                  "Give the checkpoint's own folder.");
    }
    std::error_code ignored;
    if (entry.is_regular_file(ignored) || !entry.exists(ignored))
      names.push_back(entry.path().lexically_relative(folder));
  }
  return names;
}

}  // namespace

CheckpointFiles::CheckpointFiles(const fs::path& path) : DiskFiles(path) {
  if (folder() == path) {
    SetNames(AllUnder(path));
    return;
  }
  chosen_ = path.filename();
  std::vector<std::string> names;
  std::error_code ignored;
  if (path.has_filename() && fs::is_directory(folder(), ignored)) {
    for (const fs::path& entry : Entries()) {
      if (!fs::is_directory(entry, ignored)) names.push_back(entry.filename());
    }
  }
  const auto has_prefix = [&](const std::string& name) { return name.starts_with(chosen_ + "."); };
  if (!IsReadableFile(path) && std::ranges::none_of(names, has_prefix))
    throw NotThere(path, "Give the checkpoint's file, its folder, or a prefix such as bert_model.ckpt.");
  SetNames(std::move(names));
}

bool CheckpointFiles::Needs(const fs::path& file) const {
  const auto is_file = [&](const std::string& name) { return IsSameFile(file, PathOf(name)); };
  return fs::exists(file) && std::ranges::any_of(SelectCheckpoint(source()), is_file);
}

}  // namespace p2o::cli
