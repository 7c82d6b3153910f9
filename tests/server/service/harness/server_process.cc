#include "tests/server/service/harness/server_process.h"

#include <google/protobuf/json/json.h>
#include <google/protobuf/struct.pb.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>

#include "engine/base/error.h"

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

LogLine ParseLogLine(const std::string& text) {
  google::protobuf::Struct object;
  if (!google::protobuf::json::JsonStringToMessage(text, &object).ok()) {
    throw std::runtime_error("a line of the log is not JSON: " + text);
  }
  LogLine line;
  for (const auto& [key, value] : object.fields()) {
    line[key] = value.has_number_value() ? Format("{}", value.number_value()) : value.string_value();
  }
  return line;
}

bool IsolatesProcesses() {
  const char* mode = std::getenv("P2O_ISOLATION");
  return mode == nullptr || std::string_view(mode) != "thread";
}

Launch ServerLaunch(const std::vector<std::string>& flags, const std::vector<std::string>& environment) {
  Launch launch{.command = {P2O_SERVER_PATH, "--listen", "127.0.0.1:0", "--metrics-listen", "127.0.0.1:0"},
                .environment = environment};
  launch.command.append_range(flags);
  launch.environment.emplace_back("P2O_WORKERS=2");  // The first of a name counts.
  if (!IsolatesProcesses()) launch.environment.emplace_back("P2O_ISOLATION=thread");
  return launch;
}

ServerProcess::ServerProcess(const std::vector<std::string>& flags,
                             const std::vector<std::string>& environment)
    : Process(ServerLaunch(flags, environment)) {
  if (!Eventually([this] { return !Logged("serving").empty() || !Logged("failed").empty(); }) ||
      Logged("serving").empty()) {
    throw std::runtime_error("the server did not start: " + err());
  }
  serving_ = Logged("serving").front();
}

std::vector<LogLine> ServerProcess::Logged(std::string_view event) const {
  std::vector<LogLine> lines;
  std::istringstream log(err());
  for (std::string text; std::getline(log, text) && !log.eof();) {
    if (LogLine line = ParseLogLine(text); line.at("event") == event) lines.push_back(std::move(line));
  }
  return lines;
}

double ReadMetric(const std::string& address, std::string_view series) {
  const int port = std::stoi(address.substr(address.rfind(':') + 1));
  const std::string value = WordAfter(Scrape(port), "\n" + std::string(series) + " ");
  return value.empty() ? -1 : std::stod(value);
}

bool ServerProcess::Reaches(std::string_view series, double value) const {
  return Eventually([&] { return Metric(series) == value; });
}

bool ServerProcess::BecomesIdle() const {
  return Reaches("p2o_open_calls", 0) && Reaches("p2o_message_bytes", 0) && Reaches("p2o_queue_length", 0) &&
         Reaches("p2o_busy_workers", 0) && Reaches("p2o_spool_bytes", 0) &&
         Eventually([&] { return OpenSpools() == 0; });
}

int ServerProcess::OpenSpools() const {
  std::vector<std::string> files = OpenFiles(pid());
  for (const pid_t fork : Forks()) files.append_range(OpenFiles(fork));
  return std::ranges::count_if(files, [](const std::string& file) { return file.contains("p2o-spool-"); });
}

std::vector<pid_t> ServerProcess::Forks() const {
  std::vector<pid_t> forks;
  for (const pid_t worker : Workers()) forks.append_range(ChildrenOf(worker));
  return forks;
}

std::vector<pid_t> ChildrenOf(pid_t parent) {
  std::vector<pid_t> children;
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    if (std::isdigit(entry.path().filename().native()[0]) == 0) continue;
    std::string stat;  // "PID (NAME) STATE PARENT ..."
    std::getline(std::ifstream(entry.path() / "stat"), stat);
    const size_t name_end = stat.rfind(") ");
    if (name_end != std::string::npos && std::stoi(stat.substr(name_end + 4)) == parent) {
      children.push_back(std::stoi(stat));
    }
  }
  return children;
}

std::vector<std::string> OpenFiles(pid_t pid) {
  std::vector<std::string> files;
  std::error_code gone;
  for (std::filesystem::directory_iterator entry(Format("/proc/{}/fd", pid), gone), end; entry != end;
       entry.increment(gone)) {
    std::error_code closed;
    files.push_back(std::filesystem::read_symlink(*entry, closed));
  }
  return files;
}

}  // namespace p2o::test
