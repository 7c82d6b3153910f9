#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/error.h"
#include "engine/base/file_set.h"

namespace p2o::cli {

// False if either does not exist.
bool IsSameFile(const std::filesystem::path& a, const std::filesystem::path& b);
// False if nothing is there, or something other than a regular file. Throws if it cannot be read.
bool IsReadableFile(const std::filesystem::path& path);
// "." for a bare name.
std::filesystem::path FolderOf(const std::filesystem::path& file);
Error NotThere(const std::filesystem::path& path, std::string remedy);

// Files in and under one folder. It keeps one of them open at a time, since there may be thousands. Not
// thread-safe.
class DiskFiles : public FileSet {
 public:
  std::vector<std::string> Names() const final { return names_; }
  SharedBytes Find(std::string_view name) const final;
  // Empty if the name would lead out of the folder.
  virtual std::filesystem::path PathOf(std::string_view name) const;

 protected:
  // `path` is the folder, or a name within it.
  explicit DiskFiles(const std::filesystem::path& path);

  const std::filesystem::path& folder() const { return folder_; }
  // The paths at the folder's top level.
  std::vector<std::filesystem::path> Entries() const;
  void SetNames(std::vector<std::string> names);

 private:
  class OpenFile;
  class Source;

  std::filesystem::path folder_;
  std::vector<std::string> names_;
  std::shared_ptr<OpenFile> open_file_;
};

}  // namespace p2o::cli
