#include "service/jobs/spool.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <string>

#include "engine/base/byte_sink.h"
#include "engine/base/error.h"

namespace p2o::service {

Spool::Spool(const std::filesystem::path& folder) {
  // Not O_TMPFILE, which network file systems lack.
  std::string path = folder / "p2o-spool-XXXXXX";
  fd_ = mkostemp(path.data(), O_CLOEXEC);
  if (fd_ < 0) throw IoError("create a file in the server's spool folder");
  unlink(path.c_str());
}

Spool::~Spool() { close(fd_); }

int64_t Spool::size() const {
  struct stat info{};
  if (fstat(fd_, &info) != 0) throw IoError("examine a file in the server's spool folder");
  return info.st_size;
}

void Spool::WriteAt(int64_t offset, std::span<const std::string_view> parts) const {
  if (lseek(fd_, offset, SEEK_SET) < 0 || !WriteGathered(fd_, parts))
    throw IoError("write to the server's spool folder");
}

SharedBytes Spool::Range(int64_t offset, int64_t size) const {
  return FileBytes({.fd = fd_, .offset = offset}, size);
}

}  // namespace p2o::service
