#include "cli/disk_files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <optional>
#include <system_error>
#include <utility>

namespace p2o::cli {
namespace {

namespace fs = std::filesystem;

// Tells one state of a file from another.
struct FileIdentity {
  explicit FileIdentity(const struct stat& info)
      : device(info.st_dev),
        inode(info.st_ino),
        size(info.st_size),
        seconds(info.st_mtim.tv_sec),
        nanoseconds(info.st_mtim.tv_nsec) {}
  bool operator==(const FileIdentity&) const = default;

  dev_t device;
  ino_t inode;
  int64_t size;
  int64_t seconds;
  int64_t nanoseconds;
};

// Describes the current errno.
Error Unreadable(const fs::path& path) {
  const std::error_code code(errno, std::generic_category());
  std::error_code not_a_link;
  const fs::path target = fs::read_symlink(path, not_a_link);
  if (!not_a_link && code == std::errc::no_such_file_or_directory) {
    return {
        Reason::kUnreadableFile,
        Format("{} is a link to {}, which does not exist", Quoted(path.native()), Quoted(target.native())),
        "Copy the model again with its links resolved (cp -L), or download it again."};
  }
  return {Reason::kUnreadableFile, Format("cannot read {}: {}", Quoted(path.native()), code.message()),
          "Check the path and its permissions."};
}

// Empty if nothing is there, or something other than a regular file. Throws if it cannot be read.
std::optional<FileIdentity> Probe(const fs::path& path) {
  struct stat info{};
  if (lstat(path.c_str(), &info) != 0 && errno != EACCES) return std::nullopt;
  if (stat(path.c_str(), &info) != 0) throw Unreadable(path);
  if (!S_ISREG(info.st_mode)) return std::nullopt;
  if (access(path.c_str(), R_OK) != 0) throw Unreadable(path);
  return FileIdentity(info);
}

}  // namespace

bool IsSameFile(const fs::path& a, const fs::path& b) {
  std::error_code ignored;
  return fs::equivalent(a, b, ignored);
}

bool IsReadableFile(const fs::path& path) { return Probe(path).has_value(); }

fs::path FolderOf(const fs::path& file) { return file.has_parent_path() ? file.parent_path() : "."; }

Error NotThere(const fs::path& path, std::string remedy) {
  std::error_code ignored;
  return {Reason::kPathNotFound,
          Format("{} {}", Quoted(path.native()),
                 fs::exists(path, ignored) ? "is not a regular file" : "does not exist"),
          std::move(remedy)};
}

// The one descriptor that all sources share.
class DiskFiles::OpenFile {
 public:
  OpenFile() = default;
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  ~OpenFile() { Close(); }

  int Descriptor(const fs::path& path, const FileIdentity& identity) {
    if (identity_ == identity) return fd_;
    Close();
    fd_ = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat info{};
    if (fd_ < 0 || fstat(fd_, &info) != 0) throw IoError("open " + Quoted(path.native()));
    if (FileIdentity(info) != identity) {
      throw Error(Reason::kIoError, Format("{} changed while it was being read", Quoted(path.native())),
                  "Wait until the file is complete, then try again.");
    }
    identity_ = identity;
    return fd_;
  }

 private:
  void Close() {
    if (fd_ >= 0) close(std::exchange(fd_, -1));
    identity_.reset();
  }

  int fd_ = -1;
  std::optional<FileIdentity> identity_;
};

class DiskFiles::Source final : public ByteSource {
 public:
  Source(std::shared_ptr<OpenFile> file, fs::path path, const FileIdentity& identity)
      : file_(std::move(file)), path_(std::move(path)), identity_(identity) {}

  int64_t size() const override { return identity_.size; }
  std::optional<FilePosition> position() const override {
    return FilePosition{.fd = file_->Descriptor(path_, identity_), .offset = 0};
  }

 private:
  void ReadInRange(int64_t offset, std::span<std::byte> out) const override {
    FileBytes(*position(), size())->Read(offset, out);
  }

  std::shared_ptr<OpenFile> file_;
  fs::path path_;
  FileIdentity identity_;
};

DiskFiles::DiskFiles(const fs::path& path) : open_file_(std::make_shared<OpenFile>()) {
  std::error_code ignored;
  folder_ = fs::is_directory(path, ignored) ? path : FolderOf(path);
}

std::vector<fs::path> DiskFiles::Entries() const {
  std::error_code code;
  const fs::directory_iterator entries(folder_, code);
  if (code) {
    errno = code.value();
    throw Unreadable(folder_);
  }
  return {begin(entries), end(entries)};
}

void DiskFiles::SetNames(std::vector<std::string> names) {
  names_ = std::move(names);
  std::ranges::sort(names_);
}

fs::path DiskFiles::PathOf(std::string_view name) const {
  const fs::path relative(name);
  if (name.empty() || name.contains('\0') || relative.is_absolute() ||
      std::ranges::contains(relative, "..")) {
    return {};
  }
  return folder_ / relative;
}

SharedBytes DiskFiles::Find(std::string_view name) const {
  fs::path path = PathOf(name);
  const std::optional<FileIdentity> identity = Probe(path);
  return identity ? std::make_shared<Source>(open_file_, std::move(path), *identity) : nullptr;
}

}  // namespace p2o::cli
