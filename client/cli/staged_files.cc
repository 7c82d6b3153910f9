#include "cli/staged_files.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <optional>
#include <random>
#include <string_view>
#include <system_error>
#include <utility>

#include "engine/base/error.h"

namespace p2o::cli {
namespace {

namespace fs = std::filesystem;

Error BadOutput(const fs::path& path, std::string_view cause) {
  return {ErrorKind::kInvalidInput, "UNWRITABLE_OUTPUT",
          Format("cannot write {}: {}", Quoted(path.native()), cause),
          "Name a file in a folder that you may write to, as in -o model.onnx."};
}

// Folders that are still to be made will be on the file system of the nearest one that exists.
fs::path StagingFolder(const fs::path& target) {
  fs::path folder = target.parent_path();
  while (!fs::exists(folder)) folder = folder.parent_path();
  return folder;
}

}  // namespace

fs::path WritableTarget(const fs::path& path) {
  std::error_code code;
  const fs::path target = fs::weakly_canonical(fs::absolute(path), code);
  if (code) throw BadOutput(path, code.message());
  // A rename would put the file in place of a device such as /dev/null.
  if (fs::exists(path) && !fs::is_regular_file(path)) throw BadOutput(path, "it is not a regular file");
  const fs::path folder = StagingFolder(target);
  if (!fs::is_directory(folder)) throw BadOutput(path, Quoted(folder.native()) + " is not a folder");
  if (access(folder.c_str(), W_OK) != 0) throw BadOutput(path, std::generic_category().message(errno));
  return target;
}

// Not mkstemp, whose file would be private whatever the umask says.
fs::path StagingPath(const fs::path& target) {
  std::random_device random;
  return StagingFolder(target) / Format(".p2o-{:08x}{:08x}.part", random(), random());
}

class StagedFiles::File {
 public:
  explicit File(const fs::path& path) : target_(WritableTarget(path)), staged_(StagingPath(target_)) {
    fd_ = open(staged_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd_ < 0) throw IoError("create a file in " + Quoted(staged_.parent_path().native()));
    sink_.emplace(fd_);
  }
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File() {
    if (fd_ >= 0) close(fd_);
    Unlink();
  }

  ByteSink& sink() { return *sink_; }

  // A network file system may report a failed write only now.
  void Close() {
    if (close(std::exchange(fd_, -1)) != 0) throw IoError("write " + Quoted(target_.native()));
  }

  // Keeps what is at the target, for Undo.
  void SetAside() {
    if (!fs::is_regular_file(target_)) return;
    const fs::path previous = fs::path(staged_).replace_extension(".old");
    Rename(target_, previous);
    previous_ = previous;
  }

  void Place() {
    Rename(staged_, target_);
    placed_ = true;
  }

  void Undo() {
    std::error_code ignored;
    if (!previous_.empty()) {
      fs::rename(std::exchange(previous_, {}), target_, ignored);
    } else if (placed_) {
      fs::remove(target_, ignored);
    }
  }

  void Unlink() const {
    if (!placed_) unlink(staged_.c_str());
    if (!previous_.empty()) unlink(previous_.c_str());
  }

 private:
  void Rename(const fs::path& from, const fs::path& to) const {
    std::error_code code;
    fs::create_directories(to.parent_path(), code);
    if (!code) fs::rename(from, to, code);
    if (code) throw BadOutput(target_, code.message());
  }

  fs::path target_;
  fs::path staged_;
  fs::path previous_;
  int fd_ = -1;
  bool placed_ = false;
  std::optional<FileSink> sink_;
};

StagedFiles::StagedFiles() = default;
StagedFiles::~StagedFiles() = default;

ByteSink& StagedFiles::Open(const fs::path& path) {
  const std::scoped_lock lock(mutex_);
  files_.erase(path);
  return files_.emplace(path, std::make_unique<File>(path)).first->second->sink();
}

void StagedFiles::Commit(std::span<const fs::path> paths) {
  const std::scoped_lock lock(mutex_);
  for (const fs::path& path : paths) files_.at(path)->Close();
  try {
    for (const fs::path& path : paths) {
      // Nothing can fail after the last, so it replaces its target in one step.
      if (&path != &paths.back()) files_.at(path)->SetAside();
      files_.at(path)->Place();
    }
  } catch (const std::exception&) {
    for (const fs::path& path : paths) files_.at(path)->Undo();
    throw;
  }
  files_.clear();
}

void StagedFiles::Abandon() {
  mutex_.lock();
  for (const auto& [path, file] : files_) file->Unlink();
}

}  // namespace p2o::cli
