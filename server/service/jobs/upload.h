#pragma once

#include <absl/strings/cord.h>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/error.h"
#include "engine/base/file_set.h"
#include "service/jobs/spool.h"

namespace p2o::service {

// The caller broke the protocol.
Error MalformedRequest(std::string message);

struct UploadLimits {
  int64_t bytes = int64_t{64} << 30;
  int64_t files = 65'536;
};

struct DeclaredFile {
  std::string name;
  int64_t size = 0;
};

// Throws if these files cannot be accepted.
void CheckDeclaredFiles(const std::vector<DeclaredFile>& files, const UploadLimits& limits);
// Throws if the file that the caller names as the graph is too large. The engine checks one that it finds.
void CheckDeclaredGraph(const std::vector<DeclaredFile>& files, std::string_view name, int64_t max_bytes);

// The files of one request, laid end to end in one spool as their chunks arrive. Not thread-safe.
class Upload final : public FileSet {
 public:
  // Is told the disk space that the upload is about to hold in all. It may throw, which takes none.
  using OnGrowth = std::function<void(int64_t)>;

  // `files` have passed CheckDeclaredFiles.
  Upload(const std::vector<DeclaredFile>& files, const std::filesystem::path& spool_folder,
         OnGrowth on_growth);
  // What disk_bytes() comes to.
  static int64_t DiskBytes(const std::vector<DeclaredFile>& files);

  // Throws unless the chunk continues a declared file, and `file_crc32c`, if given, is that whole file's.
  void Append(std::string_view name, int64_t offset, const absl::Cord& data,
              std::optional<uint32_t> file_crc32c);
  // Throws if a file lacks bytes. Read the files only after this.
  void RequireComplete() const;

  int fd() const { return spool_.fd(); }
  int64_t spool_bytes() const { return spool_.size(); }
  int64_t disk_bytes() const { return disk_bytes_; }
  std::vector<std::string> Names() const override;
  SharedBytes Find(std::string_view name) const override;

 private:
  struct File {
    int64_t start = 0;
    int64_t size = 0;
    int64_t received = 0;
    int64_t allocated = 0;
    uint32_t crc32c = 0;
  };

  void Allocate(File& file, int64_t needed);

  Spool spool_;
  OnGrowth on_growth_;
  int64_t disk_bytes_ = 0;
  std::map<std::string, File, std::less<>> files_;
};

}  // namespace p2o::service
