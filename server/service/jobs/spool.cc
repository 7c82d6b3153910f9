#include "service/jobs/spool.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <string>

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

void Spool::WriteAt(int64_t offset, std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = pwrite(fd_, bytes.data(), bytes.size(), offset);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) throw IoError("write to the server's spool folder");
    offset += count;
    bytes.remove_prefix(count);
  }
}

SharedBytes Spool::Range(int64_t offset, int64_t size) const {
  return FileBytes({.fd = fd_, .offset = offset}, size);
}

}  // namespace p2o::service
