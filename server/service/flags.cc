#include "service/flags.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdlib>
#include <thread>
#include <vector>

#include "engine/pipeline/pipeline.h"

namespace p2o::service {
namespace {

constexpr int kUsageExitCode = 2;

constexpr const char* kFooter = R"(Examples:
  p2o-server
  p2o-server --listen 0.0.0.0:50051 --metrics-listen 0.0.0.0:9464 --workers 8
  P2O_LISTEN=127.0.0.1:0 P2O_METRICS_LISTEN=off p2o-server)";

// Left alone, gRPC would take a missing port for 443.
std::string CheckAddress(const std::string& address) {
  const size_t colon = address.rfind(':');
  uint32_t port = 0;
  if (colon != std::string::npos && colon > 0 && !address.contains('/') &&
      absl::SimpleAtoi(address.substr(colon + 1), &port) && port <= UINT16_MAX) {
    return "";
  }
  return Quoted(address) + " is not HOST:PORT, such as 127.0.0.1:50051 or 0.0.0.0:50051";
}

bool IsOff(const std::string& address) { return address.empty() || absl::EqualsIgnoreCase(address, "off"); }

template <typename Value>
CLI::Option* AddFlag(CLI::App& app, const std::string& name, Value& value, const std::string& help) {
  const std::string variable = "P2O_" + absl::AsciiStrToUpper(absl::StrReplaceAll(name, {{"-", "_"}}));
  return app.add_option("--" + name, value, help)->envname(variable)->capture_default_str();
}

// CLI11 passes over a variable that fails its check, so each is handed to it as a flag that the real ones
// override. It takes arguments last first.
std::vector<std::string> WithVariables(const CLI::App& app, std::span<char*> arguments) {
  std::vector<std::string> reversed(arguments.rbegin(), arguments.rend() - 1);
  for (const CLI::Option* option : app.get_options()) {
    const char* value = std::getenv(option->get_envname().c_str());
    if (value != nullptr && *value != '\0') reversed.push_back(Format("{}={}", option->get_name(), value));
  }
  return reversed;
}

}  // namespace

std::expected<Flags, int> ParseFlags(std::span<char*> arguments) {
  Flags flags;
  ServerOptions& server = flags.server;
  server.workers = std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
  std::string spool_dir;
  double shutdown_seconds = server.shutdown_timeout.count();

  CLI::App app("Serves PaddlePaddle to ONNX conversion over gRPC.", "p2o-server");
  app.footer(kFooter);
  app.get_formatter()->enable_footer_formatting(false);
  app.option_defaults()->take_last();
  app.set_version_flag("--version", Format("p2o-server {}", Version()));
  AddFlag(app, "listen", server.listen, "Address of the gRPC service; port 0 takes a free one")
      ->type_name("HOST:PORT")
      ->check(CheckAddress);
  AddFlag(app, "metrics-listen", server.metrics_listen, "Address of Prometheus's /metrics, or \"off\"")
      ->type_name("HOST:PORT")
      ->check([](const std::string& address) { return IsOff(address) ? "" : CheckAddress(address); });
  AddFlag(app, "workers", server.workers, "Jobs that run at once")
      ->check(CLI::Range(1, 4096).description(""))
      ->type_name("N");
  AddFlag(app, "max-queue", server.max_queue, "Calls that may be uploading or awaiting a worker")
      ->check(CLI::Range(1, 1'000'000).description(""))
      ->type_name("N");
  AddFlag(app, "max-upload-bytes", server.upload_limits.bytes,
          "Size of one call's files, such as 500MB or 2GiB")
      ->transform(CLI::AsSizeValue(true).description(""))
      ->check(CLI::Range(int64_t{1}, INT64_MAX).description(""))
      ->type_name("SIZE");
  AddFlag(app, "max-expanded-bytes", server.max_expanded_bytes, "Size that a tar.gz or zip may expand to")
      ->transform(CLI::AsSizeValue(true).description(""))
      ->check(CLI::Range(int64_t{0}, INT64_MAX).description(""))
      ->type_name("SIZE");
  AddFlag(app, "max-files", server.upload_limits.files, "Files in one call, or entries in its archive")
      ->check(CLI::Range(1, 1'000'000).description(""))
      ->type_name("N");
  AddFlag(app, "spool-dir", spool_dir, "Folder for uploads and results; default: $TMPDIR or /tmp")
      ->type_name("DIR");
  AddFlag(app, "shutdown-timeout", shutdown_seconds, "Time that calls get to finish after SIGTERM")
      ->check(CLI::Range(0.0, 86'400.0).description(""))
      ->type_name("SECONDS");
  AddFlag(app, "log-level", flags.log_level, "Least severity that is logged: info, warn, error or off")
      ->transform(
          CLI::IsMember({"info", "warn", "warning", "error", "off"}, CLI::ignore_case).description(""))
      ->type_name("LEVEL");
  try {
    app.parse(WithVariables(app, arguments));
  } catch (const CLI::ParseError& error) {
    return std::unexpected(app.exit(error) == 0 ? 0 : kUsageExitCode);
  }

  if (IsOff(server.metrics_listen)) server.metrics_listen.clear();
  server.spool_dir = spool_dir.empty() ? std::filesystem::temp_directory_path().string() : spool_dir;
  server.shutdown_timeout = std::chrono::duration<double>(shutdown_seconds);
  return flags;
}

}  // namespace p2o::service
