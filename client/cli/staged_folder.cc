#include "cli/staged_folder.h"

#include <fcntl.h>
#include <unistd.h>

#include <system_error>
#include <utility>

#include "cli/staged_files.h"
#include "engine/base/error.h"
#include "engine/base/file_names.h"

namespace p2o::cli {
namespace {

namespace fs = std::filesystem;

Error AlreadyThere(const fs::path& path) {
  return {ErrorKind::kInvalidInput, "OUTPUT_EXISTS",
          Format("{} exists, and a Paddle folder is written only as a new one", Quoted(path.native())),
          "Name a folder that does not exist yet, or a file such as model.safetensors."};
}

fs::path NewTarget(const fs::path& path) {
  const fs::path folder = path.has_filename() ? path : path.parent_path();
  std::error_code ignored;
  if (fs::exists(fs::symlink_status(folder, ignored))) throw AlreadyThere(path);
  return WritableTarget(folder);
}

}  // namespace

StagedFolder::StagedFolder(const fs::path& path) : target_(NewTarget(path)), staged_(StagingPath(target_)) {}

StagedFolder::~StagedFolder() {
  if (fd_ >= 0) close(fd_);
  std::error_code ignored;
  fs::remove_all(staged_, ignored);
}

ByteSink& StagedFolder::Open(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  if (!IsPlainRelativePath(name)) {
    throw Error(ErrorKind::kInvalidInput, "UNSAFE_NAME", Quoted(name) + " cannot name a file in the folder",
                "Give it another name with --rename, or choose another format.");
  }
  Close();
  const fs::path path = staged_ / name;
  fs::create_directories(path.parent_path());
  // Two names may be one file where the file system ignores letter case.
  fd_ = open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | (names_.insert(name).second ? O_EXCL : O_TRUNC),
             0666);
  if (fd_ < 0) throw IoError("create " + Quoted((target_ / name).native()));
  return sink_.emplace(fd_);
}

void StagedFolder::Commit() {
  const std::scoped_lock lock(mutex_);
  Close();
  // A rename alone would replace an empty folder that has appeared meanwhile.
  if (!fs::create_directories(target_)) throw AlreadyThere(target_);
  try {
    fs::rename(staged_, target_);
  } catch (const fs::filesystem_error&) {
    rmdir(target_.c_str());
    throw;
  }
}

void StagedFolder::Abandon() {
  mutex_.lock();
  std::error_code ignored;
  fs::remove_all(staged_, ignored);
}

// A network file system may report a failed write only now.
void StagedFolder::Close() {
  if (fd_ >= 0 && close(std::exchange(fd_, -1)) != 0) throw IoError("write " + Quoted(target_.native()));
}

}  // namespace p2o::cli
