#pragma once

// Files that are still being written, and what a killed run leaves of them. A temporary name is ".p2o-", 16
// hex digits, and one of these endings. The Python package uses the same names and locks.
//
//   .part  A file that is being written, where the file system has no nameless ones. Its writer locks it.
//   .dir   A folder that is being filled. The .part of the same name holds its lock.
//   .new   A finished file that is about to be placed, with the same lock.
//   .old   A file that is being replaced. It exists while the folder is locked.

#include <chrono>
#include <filesystem>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "engine/base/byte_sink.h"
#include "engine/base/error.h"

namespace p2o::cli {

// An open file, or a failure to open one.
class Descriptor {
 public:
  explicit Descriptor(int fd = -1) : fd_(fd) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { Reset(-1); }

  int get() const { return fd_; }
  void Reset(int fd);

 private:
  int fd_;
};

Error BadOutput(const std::filesystem::path& path, std::string_view cause);

// Whether anything has this name, even a link that leads nowhere.
bool IsTaken(const std::filesystem::path& path);
// The absolute path without links, be it of a file that does not exist yet.
std::filesystem::path RealPath(const std::filesystem::path& path);
// Throws if `target`, where a file for `path` would go, plainly cannot be written.
void RequireWritable(const std::filesystem::path& path, const std::filesystem::path& target);
// Folders that are still to be made will be on the file system of this one, the nearest that exists.
std::filesystem::path StagingFolder(const std::filesystem::path& target);

std::filesystem::path TemporaryPath(const std::filesystem::path& folder, std::string_view ending);
bool IsTemporary(const std::filesystem::path& path);
// Calls `visit` for each temporary file or folder whose run is dead.
void ForEachLeftover(const std::filesystem::path& folder,
                     const std::function<void(const std::filesystem::path&)>& visit);

// Keeps two runs from placing files in one folder at once.
class FolderLock {
 public:
  FolderLock(const std::filesystem::path& folder, std::chrono::seconds patience);

  // Whether another process kept the lock for all that time.
  bool is_busy() const { return is_busy_; }

 private:
  Descriptor folder_;
  bool is_busy_ = false;
};

// A file that will become `target`, which is a real path. Where the file system allows, it has no name until
// then.
class PartFile {
 public:
  explicit PartFile(std::filesystem::path target, bool is_named = false);
  PartFile(const PartFile&) = delete;
  PartFile& operator=(const PartFile&) = delete;
  ~PartFile() { Remove(); }

  const std::filesystem::path& target() const { return target_; }
  // A path at which it can be opened.
  std::filesystem::path path() const;
  ByteSink& sink() { return *sink_; }

  // Throws for a write whose failure was put off.
  void Finish(bool sync) const;
  // Takes the owner, the mode and the access list of the file that it will replace.
  void KeepAccess() const;
  void BringBesideTarget();
  void Remove() const;

 private:
  std::filesystem::path target_;
  std::filesystem::path name_;
  Descriptor file_;
  std::optional<FileSink> sink_;
};

// A folder that will become `target`.
class PartFolder {
 public:
  explicit PartFolder(const std::filesystem::path& target);
  PartFolder(const PartFolder&) = delete;
  PartFolder& operator=(const PartFolder&) = delete;
  ~PartFolder() { Remove(); }

  const std::filesystem::path& path() const { return path_; }

  // Ends the file before, and starts this one, anew if it was started before. The name may come from a
  // server, so it throws for one that would lead out of the folder.
  ByteSink& Open(const std::string& name);
  void Finish() const;
  void Remove() const;

 private:
  PartFile guard_;
  std::filesystem::path path_;
  std::set<std::string> names_;
  Descriptor file_;
  std::optional<FileSink> sink_;
};

}  // namespace p2o::cli
