#include "cli/side_files.h"

#include <absl/strings/str_split.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include <string>
#include <system_error>
#include <vector>

#include "cli/external_data.h"
#include "cli/part_files.h"

namespace p2o::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* kAttribute = "user.p2o.side_files";
constexpr const char* kVersion = "1";
constexpr const char* kBorrowed = "-";

std::string Stamp(const struct stat& info) {
  // As text, since nanoseconds since 1970 overflow for a time that a user may set.
  return Format("{}:{}{:09}", info.st_size, info.st_mtim.tv_sec, info.st_mtim.tv_nsec);
}

fs::path Beside(const fs::path& result, const std::string& name) {
  return (result.parent_path() / name).lexically_normal();
}

std::map<fs::path, std::string> ReadRecord(const fs::path& result) {
  std::map<fs::path, std::string> stamps;
  const ssize_t size = getxattr(result.c_str(), kAttribute, nullptr, 0);
  if (size <= 0) return stamps;
  std::string record(size, '\0');
  if (getxattr(result.c_str(), kAttribute, record.data(), record.size()) != size) return stamps;
  const std::vector<std::string> fields = absl::StrSplit(record, '\0');
  if (fields.front() != kVersion) return stamps;
  for (size_t i = 2; i < fields.size(); i += 2) stamps[Beside(result, fields[i - 1])] = fields[i];
  return stamps;
}

}  // namespace

void WriteRecord(const fs::path& result, const fs::path& folder, const std::map<fs::path, fs::path>& files) {
  std::string record = kVersion;
  for (const auto& [place, written] : files) {
    struct stat info{};
    record += '\0' + place.lexically_relative(folder).native() + '\0';
    record += stat(written.c_str(), &info) == 0 ? Stamp(info) : kBorrowed;
  }
  setxattr(result.c_str(), kAttribute, record.data(), record.size(), 0);
}

std::set<fs::path> UsedFiles(const fs::path& result) {
  std::set<fs::path> files;
  for (const auto& [path, stamp] : ReadRecord(result)) files.insert(path);
  for (const auto& [name, size] : ReadDataReferences(result).sizes) files.insert(Beside(result, name));
  return files;
}

std::map<fs::path, fs::path> OtherUsers(const fs::path& result) {
  std::map<fs::path, fs::path> users;
  std::error_code failure;
  for (fs::directory_iterator entry(result.parent_path(), failure), end; entry != end;
       entry.increment(failure)) {
    const fs::path& other = entry->path();
    if (IsTemporary(other)) continue;
    for (const fs::path& file : UsedFiles(other)) {
      // A link to the result will lead to the new one.
      if (fs::canonical(other, failure) != result) users.emplace(file, other);
    }
  }
  return users;
}

std::set<fs::path> OwnSideFiles(const fs::path& result) {
  std::set<fs::path> own;
  struct stat owner{};
  struct stat folder{};
  if (stat(result.c_str(), &owner) != 0 || stat(result.parent_path().c_str(), &folder) != 0) return own;
  // In a folder such as /tmp, one user's file must not claim another's.
  const auto may_own = [&](const fs::path& path, struct stat& info) {
    return path != result && lstat(path.c_str(), &info) == 0 && S_ISREG(info.st_mode) &&
           (info.st_uid == owner.st_uid || (folder.st_mode & S_ISVTX) == 0);
  };
  struct stat info{};
  for (const auto& [path, stamp] : ReadRecord(result)) {
    if (may_own(path, info) && Stamp(info) == stamp) own.insert(path);
  }
  const DataReferences data = ReadDataReferences(result);
  for (const auto& [name, size] : data.sizes) {
    const fs::path path = Beside(result, name);
    if (data.is_ours && !name.contains('/') && may_own(path, info) && info.st_size == size) own.insert(path);
  }
  if (own.empty()) return own;
  for (const auto& [file, user] : OtherUsers(result)) own.erase(file);
  return own;
}

void RemoveLeftovers(const fs::path& folder, const std::function<bool(const fs::path&)>& is_protected) {
  ForEachLeftover(folder, [&](const fs::path& leftover) {
    std::error_code ignored;
    // An unfinished model may name a file that it would have been refused.
    if (leftover.extension() != ".part") {
      for (const fs::path& path : OwnSideFiles(leftover)) {
        if (path.parent_path() == folder && !is_protected(path)) fs::remove(path, ignored);
      }
    }
    fs::remove_all(leftover, ignored);
  });
}

}  // namespace p2o::cli
