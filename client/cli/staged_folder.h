#pragma once

#include <filesystem>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "engine/base/byte_sink.h"

namespace p2o::cli {

// A new folder that appears whole or not at all: it is filled under a temporary name, and renamed on Commit.
class StagedFolder {
 public:
  // Throws if anything is at `path`, or a folder plainly cannot be made there.
  explicit StagedFolder(const std::filesystem::path& path);
  StagedFolder(const StagedFolder&) = delete;
  StagedFolder& operator=(const StagedFolder&) = delete;
  ~StagedFolder();

  // Ends the file before, and starts this one, anew if it was started before. The name may come from a
  // server, so it throws for one that would lead out of the folder.
  ByteSink& Open(const std::string& name);
  void Commit();
  // As StagedFiles::Abandon.
  void Abandon();

 private:
  void Close();

  std::mutex mutex_;
  std::filesystem::path target_;
  std::filesystem::path staged_;
  std::set<std::string> names_;
  int fd_ = -1;
  std::optional<FileSink> sink_;
};

}  // namespace p2o::cli
