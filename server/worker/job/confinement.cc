#include "worker/job/confinement.h"

#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstddef>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "engine/base/error.h"
#include "engine/base/sanitized.h"

namespace p2o::worker {
namespace {

#ifdef __aarch64__
constexpr uint32_t kArchitecture = AUDIT_ARCH_AARCH64;
#else
constexpr uint32_t kArchitecture = AUDIT_ARCH_X86_64;
#endif

constexpr uint32_t kAllowedCalls[] = {
    // Descriptors that are already open.
    SYS_read, SYS_write, SYS_pread64, SYS_pwrite64, SYS_lseek, SYS_fstat, SYS_close, SYS_recvmsg, SYS_sendmsg,
    // Memory.
    SYS_brk, SYS_mmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_munmap,
    // Time.
    SYS_clock_gettime, SYS_gettimeofday, SYS_clock_nanosleep,
    // The runtime libraries.
    SYS_futex, SYS_sched_yield, SYS_getpid, SYS_gettid, SYS_getrandom, SYS_rt_sigprocmask, SYS_rt_sigreturn,
    SYS_restart_syscall, SYS_exit, SYS_exit_group};

void Lower(decltype(RLIMIT_AS) resource, rlim_t value) {
  rlimit limit{};
  getrlimit(resource, &limit);
  limit.rlim_cur = limit.rlim_max = std::min(value, limit.rlim_cur);
  if (setrlimit(resource, &limit) != 0) throw IoError("limit a worker's resources");
}

sock_filter Load(uint32_t offset) { return {BPF_LD | BPF_W | BPF_ABS, 0, 0, offset}; }
sock_filter Return(uint32_t verdict) { return {BPF_RET | BPF_K, 0, 0, verdict}; }
// Skips the next instruction unless the loaded value is, or is not, `value`.
sock_filter IfEqual(uint32_t value) { return {BPF_JMP | BPF_JEQ | BPF_K, 0, 1, value}; }
sock_filter IfNotEqual(uint32_t value) { return {BPF_JMP | BPF_JEQ | BPF_K, 1, 0, value}; }

}  // namespace

void DieWithParent() { prctl(PR_SET_PDEATHSIG, SIGKILL); }

void Detach() {
  DieWithParent();
  // When the machine runs out of memory, a job should go rather than the server.
  std::ofstream("/proc/self/oom_score_adj") << 1000;
  std::vector<int> inherited;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
    inherited.push_back(std::stoi(entry.path().filename()));
  }
  for (const int fd : inherited) {
    if (fd > STDERR_FILENO) close(fd);
  }
}

void LimitResources(int64_t memory_bytes, int64_t file_bytes) {
  Lower(RLIMIT_CORE, 0);  // A dump would hold a caller's model.
  Lower(RLIMIT_FSIZE, file_bytes);
  if constexpr (kSanitized) return;
  rlim_t mapped_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages;
  Lower(RLIMIT_AS, mapped_pages * getpagesize() + memory_bytes);
}

bool FilterSystemCalls() {
  if constexpr (kSanitized) return false;
  const sock_filter allow = Return(SECCOMP_RET_ALLOW);
  // Libraries look for optional files, and ONNX's checker for the external data. They must find none.
  const sock_filter deny = Return(SECCOMP_RET_ERRNO | ENOENT);
  std::vector<sock_filter> filter = {Load(offsetof(seccomp_data, arch)), IfNotEqual(kArchitecture),
                                     Return(SECCOMP_RET_KILL), Load(offsetof(seccomp_data, nr))};
  for (const uint32_t call : kAllowedCalls) filter.append_range(std::vector{IfEqual(call), allow});
  // abort() signals its own process.
  filter.append_range(std::vector{IfNotEqual(SYS_tgkill), deny, Load(offsetof(seccomp_data, args)),
                                  IfEqual(getpid()), allow, deny});
  const sock_fprog program{.len = static_cast<uint16_t>(filter.size()), .filter = filter.data()};
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

}  // namespace p2o::worker
