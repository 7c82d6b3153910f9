#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>

namespace p2o::test {

// Contents by file name.
using Files = std::map<std::string, std::string>;

std::string ReadFile(const std::filesystem::path& path);
// Makes the file's folders too.
void WriteFile(const std::filesystem::path& path, std::string_view bytes);
// Everything under `folder`, by relative path. A folder's name ends in a slash.
Files ReadFolder(const std::filesystem::path& folder);
void WriteFolder(const std::filesystem::path& folder, const Files& files);

class TempFolder {
 public:
  TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder();

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

}  // namespace p2o::test
