#pragma once

#include <filesystem>
#include <mutex>
#include <optional>

#include "engine/base/byte_sink.h"

namespace p2o::cli {

// An output that appears whole or not at all: it is written under a temporary name, and renamed on Commit.
// Until then nothing that exists is changed, and no folder is made.
class StagedFile {
 public:
  // Throws if `path` plainly cannot be written, so that no conversion is wasted.
  explicit StagedFile(const std::filesystem::path& path);
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  ~StagedFile();

  // Starts the file, anew if it was started before.
  ByteSink& Open();
  void Commit();
  // Removes what was written, and makes Open and Commit wait for ever. It is for another thread, which is
  // about to end the process.
  void Abandon();

 private:
  void Discard();

  std::filesystem::path path_;
  std::filesystem::path staging_folder_;
  std::mutex mutex_;
  std::filesystem::path staged_;  // Empty when there is none.
  int fd_ = -1;
  std::optional<FileSink> sink_;
};

}  // namespace p2o::cli
