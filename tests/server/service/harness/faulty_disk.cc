#include "tests/server/service/harness/faulty_disk.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <stdexcept>

namespace p2o::test {

FaultyDisk::FaultyDisk() {
  std::filesystem::create_symlink(P2O_DISK_FAULTS_PATH, folder_ / "faults.so");
  WriteFile(folder_ / "control", std::string(sizeof(DiskFaults), '\0'));
  const int fd = open((folder_ / "control").c_str(), O_RDWR | O_CLOEXEC);
  void* shared = mmap(nullptr, sizeof(DiskFaults), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  close(fd);
  if (shared == MAP_FAILED) throw std::runtime_error("cannot map the control file");
  faults_ = static_cast<DiskFaults*>(shared);
}

FaultyDisk::~FaultyDisk() { munmap(faults_, sizeof(DiskFaults)); }

std::vector<std::string> FaultyDisk::environment() const {
  return {"LD_PRELOAD=" + (folder_ / "faults.so").native()};
}

}  // namespace p2o::test
