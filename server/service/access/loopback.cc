#include "service/access/loopback.h"

#include <absl/strings/match.h>
#include <arpa/inet.h>

#include <string>

namespace p2o::service {

bool IsLoopback(std::string_view address) {
  constexpr uint8_t kLoopbackNet = 127;
  const size_t colon = address.rfind(':');
  if (colon == std::string_view::npos ||
      address.find_first_not_of("0123456789", colon + 1) != std::string_view::npos)
    return false;
  const std::string host(address.substr(0, colon));
  if (in_addr v4{}; inet_pton(AF_INET, host.c_str(), &v4) == 1) return ntohl(v4.s_addr) >> 24 == kLoopbackNet;
  if (in6_addr v6{}; host.starts_with('[') && host.ends_with(']') &&
                     inet_pton(AF_INET6, host.substr(1, host.size() - 2).c_str(), &v6) == 1) {
    return IN6_IS_ADDR_LOOPBACK(&v6) || (IN6_IS_ADDR_V4MAPPED(&v6) && v6.s6_addr[12] == kLoopbackNet);
  }
  return absl::EqualsIgnoreCase(host, "localhost");
}

}  // namespace p2o::service
