#include "service/machine/machine.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>
#include <map>

#include "service/machine/sizing.h"

namespace p2o::service {
namespace {

constexpr int64_t kGiB = 1 << 30;

// The CPUs and GiB that these files leave of 64 of each.
std::pair<int, int64_t> Under(const std::map<std::string, std::string>& files) {
  const std::filesystem::path root = testing::TempDir() + "/p2o-cgroups-" + std::to_string(getpid());
  for (const auto& [name, text] : files) {
    std::filesystem::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text << '\n';
  }
  Machine machine{.cpus = 64, .memory_bytes = 64 * kGiB};
  ApplyCgroupLimits(root, machine);
  std::filesystem::remove_all(root);
  return {machine.cpus, machine.memory_bytes / kGiB};
}

TEST(Cgroups, TheLowestLimitAboveTheProcessHolds) {
  EXPECT_EQ(Under({{"proc/self/cgroup", "0::/pod/box"},
                   {"sys/fs/cgroup/pod/cpu.max", "250000 100000"},
                   {"sys/fs/cgroup/pod/memory.max", "max"},
                   {"sys/fs/cgroup/pod/box/cpu.max", "max 100000"},
                   {"sys/fs/cgroup/pod/box/memory.max", "2147483648"},
                   {"sys/fs/cgroup/other/cpu.max", "100000 100000"}}),
            std::pair(3, int64_t{2}));
  EXPECT_EQ(Under({{"proc/self/cgroup", "4:memory:/docker/1\n2:cpu,cpuacct:/docker/1"},
                   {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "50000"},
                   {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000"},
                   {"sys/fs/cgroup/memory/memory.limit_in_bytes", "1073741824"}}),
            std::pair(1, int64_t{1}));
  EXPECT_EQ(Under({{"proc/self/cgroup", "4:memory:/\n2:cpu:/"},
                   {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1"},
                   {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000"},
                   {"sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712"}}),
            std::pair(64, int64_t{64}));
}

TEST(Sizing, DefaultsFitEveryMachine) {
  for (const int cpus : {1, 2, 64}) {
    for (const int64_t memory : {kGiB / 4, kGiB, 8 * kGiB, 512 * kGiB}) {
      for (const bool tmpfs : {false, true}) {
        const Sizing sizing = SizeFor({cpus, memory, tmpfs}, {.spool_bytes = 256 * kGiB});
        const int64_t jobs = sizing.workers * sizing.job_memory_bytes;
        EXPECT_LE(sizing.queue * (8 << 20), sizing.own_memory_bytes);
        EXPECT_LE(jobs + sizing.own_memory_bytes + (tmpfs ? sizing.spool_bytes : 0), memory);
        EXPECT_TRUE(sizing.workers == cpus || sizing.job_memory_bytes < kGiB) << cpus << " " << memory;
        EXPECT_FALSE(sizing.overcommitted);
      }
    }
  }
}

TEST(Sizing, OneWishDecidesTheOther) {
  const Machine machine{.cpus = 8, .memory_bytes = 9 * kGiB};
  EXPECT_EQ(SizeFor(machine, {.workers = 16}).job_memory_bytes, kGiB / 2);
  EXPECT_EQ(SizeFor(machine, {.workers = 1}).job_memory_bytes, 4 * kGiB);
  EXPECT_EQ(SizeFor(machine, {.job_memory_bytes = 3 * kGiB}).workers, 2);
  EXPECT_TRUE(SizeFor(machine, {.workers = 3, .job_memory_bytes = 3 * kGiB}).overcommitted);
}

}  // namespace
}  // namespace p2o::service
