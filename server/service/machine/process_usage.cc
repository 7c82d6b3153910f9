#include "service/machine/process_usage.h"

#include <unistd.h>

#include <array>
#include <filesystem>
#include <fstream>
#include <numeric>
#include <sstream>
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

// With the time of the children that it has waited for.
double CpuSecondsOf(const std::string& process) {
  std::string stat;
  std::getline(std::ifstream("/proc/" + process + "/stat"), stat);
  std::istringstream fields(stat.substr(stat.rfind(')') + 1));
  std::string skipped;
  for (int field = 3; field < 14; ++field) fields >> skipped;
  std::array<double, 4> ticks{};
  for (double& count : ticks) fields >> count;
  return std::accumulate(ticks.begin(), ticks.end(), 0.0) / static_cast<double>(sysconf(_SC_CLK_TCK));
}

}  // namespace

ProcessUsage MeasureUsage(const std::vector<pid_t>& children) {
  ProcessUsage usage{.resident_bytes = ReadPages("self").resident * getpagesize(),
                     .cpu_seconds = CpuSecondsOf("self")};
  for (const pid_t child : children) {
    const Pages pages = ReadPages(std::to_string(child));
    usage.resident_bytes += (pages.resident - pages.of_files) * getpagesize();
    usage.cpu_seconds += CpuSecondsOf(std::to_string(child));
  }
  std::error_code ignored;
  usage.open_descriptors = std::distance(std::filesystem::directory_iterator("/proc/self/fd", ignored), {});
  return usage;
}

}  // namespace p2o::service
