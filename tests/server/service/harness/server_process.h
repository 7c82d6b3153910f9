#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tests/server/service/harness/process.h"

namespace p2o::test {

// p2o-server on free loopback ports, unless `flags` say otherwise.
Launch ServerLaunch(const std::vector<std::string>& flags = {},
                    const std::vector<std::string>& environment = {});

// A p2o-server that is ready for calls.
class ServerProcess : public Process {
 public:
  explicit ServerProcess(const std::vector<std::string>& flags = {},
                         const std::vector<std::string>& environment = {});

  const std::string& address() const { return address_; }
  const std::string& metrics_address() const { return metrics_address_; }
  // The value of a series such as `p2o_workers`, with its labels sorted. It is -1 if there is none.
  double Metric(std::string_view series) const;
  int OpenSpools() const;

 private:
  std::string address_;
  std::string metrics_address_;
};

}  // namespace p2o::test
