#include "service/machine/connection_meter.h"

#include <arpa/inet.h>
#include <linux/tcp.h>
#include <sys/socket.h>

#include <array>
#include <filesystem>
#include <string_view>

#include "engine/base/error.h"

namespace p2o::service {
namespace {

// Empty for what is no connection.
std::string PeerOf(int fd) {
  sockaddr_in6 address{};
  socklen_t size = sizeof address;
  if (getpeername(fd, reinterpret_cast<sockaddr*>(&address), &size) != 0) return "";
  const bool is_v4 = address.sin6_family == AF_INET;
  const void* host = &address.sin6_addr;
  if (is_v4) host = &reinterpret_cast<const sockaddr_in*>(&address)->sin_addr;
  std::array<char, INET6_ADDRSTRLEN> buffer{};
  if (inet_ntop(address.sin6_family, host, buffer.data(), buffer.size()) == nullptr) return "";
  const std::string_view text = buffer.data();
  const int port = ntohs(address.sin6_port);
  if (is_v4 || text.contains('.')) return Format("ipv4:{}:{}", text.substr(text.rfind(':') + 1), port);
  return Format("ipv6:%5B{}%5D:{}", text, port);
}

}  // namespace

ConnectionMeter::Traffic ConnectionMeter::Of(const std::string& peer) {
  // One measurement serves a whole round of checks.
  if (std::chrono::steady_clock::now() - measured_ > std::chrono::milliseconds(50)) Measure();
  return traffic_[peer];
}

void ConnectionMeter::Measure() {
  traffic_.clear();
  std::error_code ignored;
  for (std::filesystem::directory_iterator entry("/proc/self/fd", ignored), end; entry != end;
       entry.increment(ignored)) {
    const int fd = std::stoi(entry->path().filename());
    tcp_info info{};
    socklen_t size = sizeof info;
    if (getsockopt(fd, IPPROTO_TCP, TCP_INFO, &info, &size) != 0) continue;
    traffic_[PeerOf(fd)] = {.received = static_cast<int64_t>(info.tcpi_bytes_received),
                            .sent = static_cast<int64_t>(info.tcpi_bytes_acked)};
  }
  measured_ = std::chrono::steady_clock::now();
}

}  // namespace p2o::service
