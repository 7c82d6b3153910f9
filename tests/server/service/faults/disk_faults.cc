// Preloaded into the real programs, it stands between them and the C library's reads and writes.

#include "disk_faults.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>

namespace {

using p2o::test::DiskFaults;

DiskFaults* faults = nullptr;

// Before main, as a worker process can open no file later.
[[gnu::constructor]] void Attach() {
  Dl_info self{};
  dladdr(static_cast<void*>(&faults), &self);
  std::array<char, 4096> path{};
  const auto folder = static_cast<int>(std::strrchr(self.dli_fname, '/') - self.dli_fname);
  std::snprintf(path.data(), path.size(), "%.*s/control", folder, self.dli_fname);
  const int fd = open(path.data(), O_RDWR | O_CLOEXEC);
  faults =
      static_cast<DiskFaults*>(mmap(nullptr, sizeof(DiskFaults), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0));
  close(fd);
}

template <typename Function>
Function* Next(Function* /*replacement*/, const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

bool Fails(int fd, int error) {
  struct stat info{};
  if (faults == nullptr || fd <= STDERR_FILENO || syscall(SYS_fstat, fd, &info) != 0 ||
      !S_ISREG(info.st_mode)) {
    return false;
  }
  if (error == EIO && faults->hold) {
    ++faults->held;
    while (faults->hold) usleep(1000);
  }
  if (--faults->countdown != 0) return false;
  errno = error;
  return true;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

ssize_t pread(int fd, void* data, size_t size, off_t offset) {
  return Fails(fd, EIO) ? -1 : Next(pread, "pread")(fd, data, size, offset);
}

ssize_t writev(int fd, const iovec* ranges, int count) {
  return Fails(fd, ENOSPC) ? -1 : Next(writev, "writev")(fd, ranges, count);
}

ssize_t write(int fd, const void* data, size_t size) {
  return Fails(fd, ENOSPC) ? -1 : Next(write, "write")(fd, data, size);
}

// Refuses copies within the kernel, as some file systems do, so that every byte passes the functions above.
ssize_t splice(int /*from*/, off64_t* /*from_offset*/, int /*to*/, off64_t* /*to_offset*/, size_t /*size*/,
               unsigned /*flags*/) {
  errno = EINVAL;
  return -1;
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
