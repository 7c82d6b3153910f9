#include "service/jobs/upload.h"

#include <algorithm>
#include <set>
#include <utility>

#include "engine/base/byte_sink.h"
#include "service/chunks/chunks.h"

namespace p2o::service {
namespace {

constexpr int64_t kStepBytes = 16 << 20;  // The most disk space that is taken ahead of the chunks.
constexpr int64_t kBlockBytes = 4096;     // What a file's first byte may take.

}  // namespace

Error MalformedRequest(std::string message) {
  return {Reason::kMalformedRequest, std::move(message),
          "Send one header with each file's name and size, then each file's chunks in order."};
}

void CheckDeclaredFiles(const std::vector<DeclaredFile>& files, const UploadLimits& limits) {
  if (files.empty()) throw MalformedRequest("the header lists no files");
  if (std::ssize(files) > limits.files) {
    throw Error(Reason::kTooManyFiles,
                Format("the request has {} files, and the server accepts {}", files.size(), limits.files),
                "Send only the model's files, or raise the server's --max-files.");
  }
  std::set<std::string_view> names;
  int64_t room = limits.bytes;
  for (const DeclaredFile& file : files) {
    if (file.name.empty()) throw MalformedRequest("a file in the header has no name");
    if (file.size < 0) throw MalformedRequest(Format("{} has a negative size", Quoted(file.name)));
    if (!names.insert(file.name).second) {
      throw MalformedRequest(Format("the header lists {} twice", Quoted(file.name)));
    }
    if (file.size > room) {
      throw Error(Reason::kUploadTooLarge,
                  Format("the files are larger than the {} bytes that the server accepts", limits.bytes),
                  "Convert without a server, or raise the server's --max-upload-bytes.");
    }
    room -= file.size;
  }
}

void CheckDeclaredGraph(const std::vector<DeclaredFile>& files, std::string_view name, int64_t max_bytes) {
  if (files.size() == 1) return;  // It may be an archive.
  for (const DeclaredFile& file : files) {
    if (file.name != name || file.size <= max_bytes) continue;
    throw Error(Reason::kLimitExceeded,
                Format("the graph {} is larger than {} bytes", Quoted(name), max_bytes),
                "Check that it is the graph. If so, raise the server's --max-graph-bytes.");
  }
}

Upload::Upload(const std::vector<DeclaredFile>& files, const std::filesystem::path& spool_folder,
               OnGrowth on_growth)
    : spool_(spool_folder), on_growth_(std::move(on_growth)) {
  int64_t start = 0;
  for (const DeclaredFile& file : files) {
    // Chunks then fill whole pieces. The gap is a hole, and takes no room.
    if (file.size >= kStepBytes) start = (start + kFilePieceBytes - 1) / kFilePieceBytes * kFilePieceBytes;
    files_.emplace(file.name, File{.start = start, .size = file.size});
    start += file.size;
  }
}

int64_t Upload::DiskBytes(const std::vector<DeclaredFile>& files) {
  int64_t bytes = 0;
  for (const DeclaredFile& file : files) bytes += file.size == 0 ? 0 : kBlockBytes + file.size;
  return bytes;
}

// Taking space in large steps is faster, but a step must be earned by the bytes before it.
void Upload::Allocate(File& file, int64_t needed) {
  if (needed <= file.allocated) return;
  const int64_t ahead = std::min(kStepBytes, file.received / 8 / kFilePieceBytes * kFilePieceBytes);
  const int64_t step = std::min(file.size, needed + ahead) - file.allocated;
  const int64_t total = disk_bytes_ + step + (file.allocated == 0 ? kBlockBytes : 0);
  on_growth_(total);
  disk_bytes_ = total;
  Preallocate({.fd = spool_.fd(), .offset = file.start + file.allocated}, step);
  file.allocated += step;
}

void Upload::Append(std::string_view name, int64_t offset, const absl::Cord& data,
                    std::optional<uint32_t> file_crc32c) {
  const auto found = files_.find(name);
  if (found == files_.end()) {
    throw MalformedRequest(Format("a chunk belongs to {}, which the header does not list", Quoted(name)));
  }
  File& file = found->second;
  if (offset != file.received) {
    throw MalformedRequest(
        Format("a chunk of {} has offset {}, but {} comes next", Quoted(name), offset, file.received));
  }
  if (std::ssize(data) > file.size - offset) {
    throw MalformedRequest(Format("{} is longer than the {} bytes in the header", Quoted(name), file.size));
  }
  Allocate(file, offset + std::ssize(data));
  spool_.WriteAt(file.start + offset, PartsOf(data));
  file.received += std::ssize(data);
  file.crc32c = ExtendCrc32c(file.crc32c, data);

  if (!file_crc32c) return;
  if (file.received != file.size) {
    throw MalformedRequest(Format("{} has a CRC32C on a chunk before its last", Quoted(name)));
  }
  if (*file_crc32c != file.crc32c) {
    throw Error(Reason::kChecksumMismatch,
                Format("{} arrived with CRC32C {:08x}, not {:08x}", Quoted(name), file.crc32c, *file_crc32c),
                "Send it again. The checksum is CRC32C (Castagnoli), of the whole file.");
  }
}

void Upload::RequireComplete() const {
  for (const auto& [name, file] : files_) {
    if (file.received == file.size) continue;
    throw MalformedRequest(
        Format("the upload ended after {} of the {} bytes of {}", file.received, file.size, Quoted(name)));
  }
}

std::vector<std::string> Upload::Names() const {
  std::vector<std::string> names;
  names.reserve(files_.size());
  for (const auto& [name, file] : files_) names.push_back(name);
  return names;
}

SharedBytes Upload::Find(std::string_view name) const {
  const auto found = files_.find(name);
  return found == files_.end() ? nullptr : spool_.Range(found->second.start, found->second.size);
}

}  // namespace p2o::service
