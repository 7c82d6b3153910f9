#include "cli/staged_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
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
          "Give -o a file in a folder that you may write to, such as -o model.onnx."};
}

}  // namespace

StagedFile::StagedFile(const fs::path& path) {
  // Links are resolved so that the file behind one is replaced, as `cp` would do it.
  std::error_code code;
  path_ = fs::weakly_canonical(fs::absolute(path), code);
  if (code) throw BadOutput(path, code.message());
  // A rename would put the model in place of a device such as /dev/null.
  if (fs::exists(path) && !fs::is_regular_file(path)) throw BadOutput(path, "it is not a regular file");

  // Folders that are still to be made will be on the file system of the nearest one that exists.
  staging_folder_ = path_.parent_path();
  while (!fs::exists(staging_folder_)) staging_folder_ = staging_folder_.parent_path();
  if (!fs::is_directory(staging_folder_)) {
    throw BadOutput(path, Quoted(staging_folder_.native()) + " is not a folder");
  }
  if (access(staging_folder_.c_str(), W_OK) != 0)
    throw BadOutput(path, std::generic_category().message(errno));
}

StagedFile::~StagedFile() { Discard(); }

ByteSink& StagedFile::Open() {
  const std::scoped_lock lock(mutex_);
  Discard();
  // Not mkstemp, whose file would be private whatever the umask says.
  std::random_device random;
  const fs::path staged = staging_folder_ / Format(".p2o-{:08x}{:08x}.part", random(), random());
  fd_ = open(staged.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (fd_ < 0) throw IoError("create a file in " + Quoted(staging_folder_.native()));
  staged_ = staged;
  return sink_.emplace(fd_);
}

void StagedFile::Commit() {
  const std::scoped_lock lock(mutex_);
  // A network file system may report a failed write only now.
  if (close(std::exchange(fd_, -1)) != 0) throw IoError("write " + Quoted(path_.native()));
  std::error_code code;
  fs::create_directories(path_.parent_path(), code);
  if (!code) fs::rename(staged_, path_, code);
  if (code) throw BadOutput(path_, code.message());
  staged_.clear();
}

void StagedFile::Abandon() {
  mutex_.lock();
  if (!staged_.empty()) unlink(staged_.c_str());
}

void StagedFile::Discard() {
  if (fd_ >= 0) close(std::exchange(fd_, -1));
  if (!staged_.empty()) unlink(std::exchange(staged_, {}).c_str());
}

}  // namespace p2o::cli
