#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <span>

#include "engine/base/byte_sink.h"

namespace p2o::cli {

// The file that writing to `path` replaces: links are followed, as `cp` does it. Throws if that plainly
// cannot be written.
std::filesystem::path WritableTarget(const std::filesystem::path& path);

// A fresh name under which to write what will become `target`, on the same file system.
std::filesystem::path StagingPath(const std::filesystem::path& target);

// Files that appear together and whole, or not at all: each is written under a temporary name, and renamed on
// Commit. Until then nothing that exists is changed, and no folder is made.
class StagedFiles {
 public:
  StagedFiles();
  StagedFiles(const StagedFiles&) = delete;
  StagedFiles& operator=(const StagedFiles&) = delete;
  ~StagedFiles();

  // Starts a file, anew if it was started before.
  ByteSink& Open(const std::filesystem::path& path);
  // Renames these opened files in order. If one fails, those before it are undone.
  void Commit(std::span<const std::filesystem::path> paths);
  // Removes what was written, and makes Open and Commit wait for ever. It is for another thread, which is
  // about to end the process. A Commit that has begun is finished first.
  void Abandon();

 private:
  class File;

  std::mutex mutex_;
  std::map<std::filesystem::path, std::unique_ptr<File>> files_;
};

}  // namespace p2o::cli
