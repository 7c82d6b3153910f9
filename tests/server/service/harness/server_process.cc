#include "tests/server/service/harness/server_process.h"

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <stdexcept>

namespace p2o::test {
namespace {

std::string WordAfter(const std::string& text, const std::string& key) {
  const size_t found = text.find(key);
  if (found == std::string::npos) return "";
  const size_t start = found + key.size();
  return text.substr(start, text.find_first_of(" \n", start) - start);
}

std::string Scrape(int port) {
  const int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const sockaddr_in address{
      .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  constexpr std::string_view kRequest = "GET /metrics HTTP/1.0\r\n\r\n";
  std::string page;
  if (connect(fd, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 &&
      write(fd, kRequest.data(), kRequest.size()) > 0) {
    std::array<char, 4096> buffer{};
    for (ssize_t count = 0; (count = read(fd, buffer.data(), buffer.size())) > 0;)
      page.append(buffer.data(), count);
  }
  close(fd);
  return page;
}

}  // namespace

Launch ServerLaunch(const std::vector<std::string>& flags, const std::vector<std::string>& environment) {
  Launch launch{.command = {P2O_SERVER_PATH, "--listen", "127.0.0.1:0", "--metrics-listen", "127.0.0.1:0"},
                .environment = environment};
  launch.command.append_range(flags);
  return launch;
}

ServerProcess::ServerProcess(const std::vector<std::string>& flags,
                             const std::vector<std::string>& environment)
    : Process(ServerLaunch(flags, environment)) {
  if (!Eventually([this] { return err().contains(" workers="); })) {
    throw std::runtime_error("the server did not start: " + err());
  }
  address_ = WordAfter(err(), " listen=");
  metrics_address_ = WordAfter(err(), " metrics_listen=");
}

double ServerProcess::Metric(std::string_view series) const {
  const int port = std::stoi(metrics_address_.substr(metrics_address_.rfind(':') + 1));
  const std::string value = WordAfter(Scrape(port), "\n" + std::string(series) + " ");
  return value.empty() ? -1 : std::stod(value);
}

int ServerProcess::OpenSpools() const {
  int count = 0;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/" + std::to_string(pid()) + "/fd")) {
    std::error_code closed;
    if (std::filesystem::read_symlink(entry, closed).native().contains("p2o-spool-")) ++count;
  }
  return count;
}

}  // namespace p2o::test
