#include "tests/server/service/harness/slow_link.h"

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <stdexcept>
#include <vector>

namespace p2o::test {
namespace {

constexpr int kTicksPerSecond = 50;

// Its buffer is small, so that the sender feels the link's rate.
int NewSocket() {
  const int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const int bytes = 16 << 10;
  setsockopt(fd, SOL_SOCKET, SO_RCVBUF, &bytes, sizeof bytes);
  return fd;
}

sockaddr_in Loopback(int port) {
  return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

void Relay(int listener, int port, int bytes_per_second, const std::stop_token& stop) {
  const int client = accept4(listener, nullptr, nullptr, SOCK_CLOEXEC);
  const int server = NewSocket();
  const sockaddr_in address = Loopback(port);
  std::vector<char> buffer(bytes_per_second / kTicksPerSecond);
  const auto pass = [&](int from, int to) {
    const ssize_t count = recv(from, buffer.data(), buffer.size(), MSG_DONTWAIT);
    return count < 0 || (count > 0 && send(to, buffer.data(), count, MSG_NOSIGNAL) == count);
  };
  if (client >= 0 && connect(server, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0) {
    while (!stop.stop_requested() && pass(client, server) && pass(server, client))
      usleep(1'000'000 / kTicksPerSecond);
  }
  if (client >= 0) close(client);
  close(server);
}

}  // namespace

SlowLink::SlowLink(const std::string& server_address, int bytes_per_second) : listener_(NewSocket()) {
  sockaddr_in address = Loopback(0);
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  if (bind(listener_, generic, size) != 0 || listen(listener_, 1) != 0 ||
      getsockname(listener_, generic, &size) != 0)
    throw std::runtime_error("cannot listen on loopback");
  address_ = "127.0.0.1:" + std::to_string(ntohs(address.sin_port));
  const int port = std::stoi(server_address.substr(server_address.rfind(':') + 1));
  relay_ = std::jthread(
      [=, this](const std::stop_token& stop) { Relay(listener_, port, bytes_per_second, stop); });
}

SlowLink::~SlowLink() {
  shutdown(listener_, SHUT_RDWR);
  relay_ = {};
  close(listener_);
}

}  // namespace p2o::test
