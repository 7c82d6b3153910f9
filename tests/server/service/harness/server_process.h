#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "tests/server/service/harness/process.h"

namespace p2o::test {

// False if the variable P2O_ISOLATION is "thread", which the servers of this run then inherit.
bool IsolatesProcesses();

std::vector<pid_t> ChildrenOf(pid_t parent);

// p2o-server with two workers on free loopback ports, unless `flags` say otherwise.
Launch ServerLaunch(const std::vector<std::string>& flags = {},
                    const std::vector<std::string>& environment = {});

// The fields of a line of the log, as text.
using LogLine = std::map<std::string, std::string>;
LogLine ParseLogLine(const std::string& text);

// The value of a series such as `p2o_workers`, with its labels sorted. It is -1 if there is none.
double ReadMetric(const std::string& address, std::string_view series);

// A p2o-server that is ready for calls.
class ServerProcess : public Process {
 public:
  explicit ServerProcess(const std::vector<std::string>& flags = {},
                         const std::vector<std::string>& environment = {});

  const std::string& address() const { return serving_.at("listen"); }
  const std::string& metrics_address() const { return serving_.at("metrics_listen"); }
  const std::string& health_address() const { return serving_.at("health_listen"); }

  // The lines so far with this event. Throws if any line at all is not JSON.
  std::vector<LogLine> Logged(std::string_view event) const;
  double Metric(std::string_view series) const { return ReadMetric(metrics_address(), series); }
  [[nodiscard]] bool Reaches(std::string_view series, double value) const;
  // Waits until no call holds a place, a worker or a spool.
  [[nodiscard]] bool BecomesIdle() const;

  // Those of its jobs too.
  int OpenSpools() const;
  std::vector<pid_t> Workers() const { return ChildrenOf(pid()); }
  // The processes that run a job, or will run the next.
  std::vector<pid_t> Forks() const;

 private:
  LogLine serving_;
};

// Where each of a process's descriptors leads. Empty once it has ended.
std::vector<std::string> OpenFiles(pid_t pid);

}  // namespace p2o::test
