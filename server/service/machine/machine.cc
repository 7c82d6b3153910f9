#include "service/machine/machine.h"

#include <absl/strings/str_split.h>
#include <linux/magic.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <string>
#include <vector>

namespace p2o::service {
namespace {

namespace fs = std::filesystem;

// A missing file, "max" and -1 all mean that there is no limit, and leave a number that is not positive.
void ApplyFolder(const fs::path& folder, Machine& machine) {
  const auto limit_cpus = [&](int64_t quota, int64_t period) {
    if (quota > 0 && period > 0)
      machine.cpus = static_cast<int>(std::min<int64_t>(machine.cpus, (quota - 1) / period + 1));
  };
  const auto numbers = [&](const char* name) {
    std::array<int64_t, 2> read{};
    std::ifstream(folder / name) >> read[0] >> read[1];
    return read;
  };
  const auto [quota, period] = numbers("cpu.max");
  limit_cpus(quota, period);
  limit_cpus(numbers("cpu.cfs_quota_us")[0], numbers("cpu.cfs_period_us")[0]);
  for (const char* name : {"memory.max", "memory.limit_in_bytes"}) {
    if (const int64_t bytes = numbers(name)[0]; bytes > 0)
      machine.memory_bytes = std::min(machine.memory_bytes, bytes);
  }
}

int AllowedCpus() {
  std::array<cpu_set_t, 8> set{};  // One has room for 1,024.
  if (sched_getaffinity(0, sizeof set, set.data()) != 0) return 1;
  return CPU_COUNT_S(sizeof set, set.data());
}

}  // namespace

void ApplyCgroupLimits(const fs::path& root, Machine& machine) {
  std::ifstream cgroups(root / "proc/self/cgroup");
  for (std::string line; std::getline(cgroups, line);) {
    const std::vector<std::string> fields =
        absl::StrSplit(line, absl::MaxSplits(':', 2));  // Id, controllers, path.
    if (fields.size() != 3) continue;
    // A container may see its own cgroup at the top, whatever the path says.
    fs::path folder = root / "sys/fs/cgroup" / fields[1];
    ApplyFolder(folder, machine);
    for (const fs::path& part : fs::path(fields[2]).relative_path()) ApplyFolder(folder /= part, machine);
  }
}

Machine MeasureMachine(const fs::path& spool_folder) {
  struct statfs disk{};
  rlimit file_size{};
  getrlimit(RLIMIT_FSIZE, &file_size);
  Machine machine{.cpus = AllowedCpus(),
                  .memory_bytes = sysconf(_SC_PHYS_PAGES) * getpagesize(),
                  .spools_in_memory = statfs(spool_folder.c_str(), &disk) == 0 && disk.f_type == TMPFS_MAGIC,
                  .file_bytes = static_cast<int64_t>(std::min<rlim_t>(file_size.rlim_cur, INT64_MAX))};
  ApplyCgroupLimits("/", machine);
  return machine;
}

int64_t SpoolRoom(const fs::path& spool_folder, int64_t used_bytes) {
  std::error_code ignored;  // On failure this is the largest number, and a spool then tells the cause.
  const uintmax_t available = std::min<uintmax_t>(fs::space(spool_folder, ignored).available, INT64_MAX / 2);
  return (static_cast<int64_t>(available) + used_bytes) / 10 * 9;
}

}  // namespace p2o::service
