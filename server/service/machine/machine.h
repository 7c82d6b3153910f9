#pragma once

#include <cstdint>
#include <filesystem>

namespace p2o::service {

// What this process may use.
struct Machine {
  int cpus = 1;
  int64_t memory_bytes = 0;
  bool spools_in_memory = false;   // The spool folder is on a tmpfs.
  int64_t file_bytes = INT64_MAX;  // The limit on one file's size.
};

Machine MeasureMachine(const std::filesystem::path& spool_folder);

// Lowers `machine` to the limits of the process's cgroups, of version 1 or 2, and of all above them. `root`
// holds proc/ and sys/.
void ApplyCgroupLimits(const std::filesystem::path& root, Machine& machine);

// What spools may hold in all, of which they have `used_bytes`. A tenth of the room is left, since a running
// job is charged a little after it writes.
int64_t SpoolRoom(const std::filesystem::path& spool_folder, int64_t used_bytes);

}  // namespace p2o::service
