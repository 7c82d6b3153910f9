#include "service/rpc/process_usage.h"

#include <sys/resource.h>
#include <unistd.h>

#include <ctime>
#include <filesystem>
#include <fstream>
#include <string>

namespace p2o::service {
namespace {

struct Pages {
  int64_t resident = 0;
  int64_t of_files = 0;
};

Pages ReadPages(const std::string& process) {
  int64_t mapped = 0;
  Pages pages;
  std::ifstream("/proc/" + process + "/statm") >> mapped >> pages.resident >> pages.of_files;
  return pages;
}

double CpuSecondsOf(pid_t pid) {
  clockid_t clock = 0;
  timespec time{};
  if (clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &time) != 0) return 0;
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) * 1e-9;
}

double Seconds(const timeval& time) {
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) * 1e-6;
}

}  // namespace

ProcessUsage MeasureUsage(const std::vector<pid_t>& children) {
  rusage ended{};
  getrusage(RUSAGE_CHILDREN, &ended);
  ProcessUsage usage{.resident_bytes = ReadPages("self").resident * getpagesize(),
                     .cpu_seconds = CpuSecondsOf(0) + Seconds(ended.ru_utime) + Seconds(ended.ru_stime)};
  for (const pid_t child : children) {
    const Pages pages = ReadPages(std::to_string(child));
    usage.resident_bytes += (pages.resident - pages.of_files) * getpagesize();
    usage.cpu_seconds += CpuSecondsOf(child);
  }
  std::error_code ignored;
  usage.open_descriptors = std::distance(std::filesystem::directory_iterator("/proc/self/fd", ignored), {});
  return usage;
}

}  // namespace p2o::service
