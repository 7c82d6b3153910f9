#include "cli/part_files.h"

#include <dirent.h>
#include <fcntl.h>
#include <linux/limits.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <ctime>
#include <memory>
#include <random>
#include <system_error>
#include <thread>
#include <tuple>
#include <utility>
#include <vector>

#include "engine/base/file_names.h"
#include "engine/base/mention.h"

namespace p2o::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kPrefix = ".p2o-";
constexpr size_t kDigits = 16;

enum class Lock : uint8_t { kTaken, kBusy, kUnsupported };

Lock TryLock(const Descriptor& file) {
  if (flock(file.get(), LOCK_EX | LOCK_NB) == 0) return Lock::kTaken;
  return errno == EWOULDBLOCK ? Lock::kBusy : Lock::kUnsupported;
}

bool IsTemporaryName(std::string_view name) {
  constexpr auto kEndings = std::to_array<std::string_view>({".part", ".dir", ".new", ".old"});
  constexpr size_t kStem = kPrefix.size() + kDigits;
  return name.starts_with(kPrefix) && name.find_first_not_of("0123456789abcdef", kPrefix.size()) == kStem &&
         std::ranges::contains(kEndings, name.substr(kStem));
}

// Every run does this, so it makes no path of the other entries, as std::filesystem would.
std::vector<fs::path> TemporariesIn(const fs::path& folder) {
  std::vector<fs::path> paths;
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(opendir(folder.c_str()), closedir);
  while (const dirent* entry = listing ? readdir(listing.get()) : nullptr) {
    if (IsTemporaryName(entry->d_name)) paths.push_back(folder / entry->d_name);
  }
  std::ranges::sort(paths);
  return paths;
}

// If it is, `lock` keeps the file from a writer that has only just created it.
bool IsDead(fs::path path, Descriptor& lock) {
  constexpr time_t kDaySeconds = 86'400;
  if (path.extension() == ".dir") path.replace_extension(".part");
  struct stat info{};
  if (lstat(path.c_str(), &info) != 0 || !S_ISREG(info.st_mode)) return true;
  // Over NFS only a writer gets the lock.
  lock.Reset(open(path.c_str(), (access(path.c_str(), W_OK) == 0 ? O_RDWR : O_RDONLY) | O_CLOEXEC));
  if (lock.get() < 0) return false;
  const Lock state = TryLock(lock);
  return state == Lock::kUnsupported ? std::time(nullptr) - info.st_mtime > kDaySeconds
                                     : state == Lock::kTaken;
}

// A network file system may report a failed write only when a descriptor is closed.
void Flush(const Descriptor& file, const fs::path& target) {
  if (close(fcntl(file.get(), F_DUPFD_CLOEXEC, 0)) != 0) throw IoError("write " + Quoted(target.native()));
}

}  // namespace

void Descriptor::Reset(int fd) {
  if (fd_ >= 0) close(fd_);
  fd_ = fd;
}

Error BadOutput(const fs::path& path, std::string_view cause) {
  return {Reason::kUnwritableOutput, Format("cannot write {}: {}", Quoted(path.native()), cause),
          "Name a file in a folder that you may write to, as in -o model.onnx."};
}

bool IsTaken(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(fs::symlink_status(path, ignored));
}

fs::path RealPath(const fs::path& path) {
  constexpr int kMostLinks = 40;
  fs::path real = fs::absolute(path);
  for (int links = 0; links < kMostLinks; ++links) {
    std::error_code code;
    real = fs::weakly_canonical(real, code);
    if (code) throw BadOutput(path, code.message());
    // That leaves a link to nothing as it is.
    const fs::path next = fs::read_symlink(real, code);
    if (code) return real;
    real = real.parent_path() / next;
  }
  throw BadOutput(path, std::generic_category().message(ELOOP));
}

void RequireWritable(const fs::path& path, const fs::path& target) {
  // A rename would put the file in place of a device such as /dev/null.
  if (fs::exists(path) && !fs::is_regular_file(path)) throw BadOutput(path, "it is not a regular file");
  const fs::path folder = StagingFolder(target);
  if (!fs::is_directory(folder)) throw BadOutput(path, Quoted(folder.native()) + " is not a folder");
  if (access(folder.c_str(), W_OK) != 0) throw BadOutput(path, std::generic_category().message(errno));
}

fs::path StagingFolder(const fs::path& target) {
  fs::path folder = target.parent_path();
  while (!fs::exists(folder)) folder = folder.parent_path();
  return folder;
}

// Not mkstemp, whose file would be private whatever the umask says.
fs::path TemporaryPath(const fs::path& folder, std::string_view ending) {
  std::random_device random;
  return folder / Format("{}{:08x}{:08x}{}", kPrefix, random(), random(), ending);
}

bool IsTemporary(const fs::path& path) { return IsTemporaryName(path.filename().native()); }

void ForEachLeftover(const fs::path& folder, const std::function<void(const fs::path&)>& visit) {
  const std::vector<fs::path> paths = TemporariesIn(folder);
  if (paths.empty()) return;
  const FolderLock folder_lock(folder, std::chrono::seconds(0));
  if (folder_lock.is_busy()) return;
  for (const fs::path& path : paths) {
    if (Descriptor lock; IsDead(path, lock)) visit(path);
  }
}

FolderLock::FolderLock(const fs::path& folder, std::chrono::seconds patience)
    : folder_(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (TryLock(folder_) == Lock::kBusy) {
    is_busy_ = std::chrono::steady_clock::now() >= deadline;
    if (is_busy_) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

PartFile::PartFile(fs::path target, bool is_named) : target_(std::move(target)) {
  const fs::path folder = StagingFolder(target_);
  const mode_t mode = fs::exists(target_) ? 0600 : 0666;  // What it replaces may be private.
  // A nameless file can be linked only through /proc.
  if (!is_named && access("/proc/self/fd", X_OK) == 0) {
    file_.Reset(open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, mode));
    TryLock(file_);
  }
  while (file_.get() < 0) {
    name_ = TemporaryPath(folder, ".part");
    file_.Reset(open(name_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode));
    if (file_.get() < 0) throw IoError("create a file in " + Quoted(folder.native()));
    // Another run may have taken it for a leftover.
    if (TryLock(file_) == Lock::kBusy || !IsTaken(name_)) file_.Reset(-1);
  }
  sink_.emplace(file_.get());
}

fs::path PartFile::path() const {
  return name_.empty() ? fs::path(Format("/proc/self/fd/{}", file_.get())) : name_;
}

void PartFile::Finish(bool sync) const {
  Flush(file_, target_);
  if (sync && fsync(file_.get()) != 0 && errno != EINVAL) throw IoError("write " + Quoted(target_.native()));
}

// Failures pass, as many file systems lack one of these.
void PartFile::KeepAccess() const {
  constexpr const char* kAccessList = "system.posix_acl_access";
  struct stat old{};
  if (lstat(target_.c_str(), &old) != 0 || !S_ISREG(old.st_mode)) return;
  std::string list(XATTR_SIZE_MAX, '\0');
  if (const ssize_t size = getxattr(target_.c_str(), kAccessList, list.data(), list.size()); size > 0) {
    fsetxattr(file_.get(), kAccessList, list.data(), size, 0);
  } else {
    fremovexattr(file_.get(), kAccessList);
  }
  mode_t mode = old.st_mode & 0777;
  // Another group gets no more than everyone has.
  if (fchown(file_.get(), static_cast<uid_t>(-1), old.st_gid) != 0) mode &= 0707 | (mode & 0007) << 3;
  fchmod(file_.get(), mode);
  std::ignore = fchown(file_.get(), old.st_uid, static_cast<gid_t>(-1));
}

void PartFile::BringBesideTarget() {
  const fs::path name = TemporaryPath(target_.parent_path(), ".new");
  const int result = name_.empty()
                         ? linkat(AT_FDCWD, path().c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW)
                         : rename(name_.c_str(), name.c_str());
  if (result != 0) throw IoError("write " + Quoted(target_.native()));
  name_ = name;
}

void PartFile::Remove() const {
  if (!name_.empty()) unlink(name_.c_str());
}

PartFolder::PartFolder(const fs::path& target)
    : guard_(target, /*is_named=*/true), path_(guard_.path().replace_extension(".dir")) {
  fs::create_directory(path_);
}

ByteSink& PartFolder::Open(const std::string& name) {
  if (!IsPlainRelativePath(name)) {
    throw Error(Reason::kUnsafeName, Quoted(name) + " cannot name a file in the folder",
                Format("Give it another name with {}, or choose another format.", Mention(Option::kRenames)));
  }
  Finish();
  const fs::path path = path_ / name;
  fs::create_directories(path.parent_path());
  // Two names may be one file where the file system ignores letter case.
  file_.Reset(open(path.c_str(),
                   O_WRONLY | O_CREAT | O_CLOEXEC | (names_.insert(name).second ? O_EXCL : O_TRUNC), 0666));
  if (file_.get() < 0) throw IoError("create " + Quoted((guard_.target() / name).native()));
  return sink_.emplace(file_.get());
}

void PartFolder::Finish() const {
  if (file_.get() >= 0) Flush(file_, guard_.target());
}

void PartFolder::Remove() const {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
  guard_.Remove();
}

}  // namespace p2o::cli
