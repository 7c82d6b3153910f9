#include "remote/local_address.h"

#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <vector>

#include "service/access/loopback.h"

namespace p2o::cli {
bool IsLocalAddress(std::string_view target) {
  if (target.starts_with("unix:") || target.starts_with("unix-abstract:")) return true;
  if (absl::ConsumePrefix(&target, "ipv4:") || absl::ConsumePrefix(&target, "ipv6:")) {
    const std::vector<std::string_view> addresses = absl::StrSplit(target, ',');
    return std::ranges::all_of(addresses, service::IsLoopback);
  }
  return service::IsLoopback(absl::StripPrefix(target, "dns:"));
}

}  // namespace p2o::cli
