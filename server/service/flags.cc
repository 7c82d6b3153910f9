#include "service/flags.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdlib>
#include <optional>
#include <vector>

#include "engine/pipeline/pipeline.h"
#include "service/access/loopback.h"
#include "service/machine/sizing.h"

namespace p2o::service {
namespace {

constexpr int kUsageExitCode = 2;
constexpr const char* kFileType = "FILE";
constexpr int kMostSeconds = 7 * 86'400;

constexpr const char* kFooter = R"(Examples:
  p2o-server
  p2o-server --listen 0.0.0.0:50051 --tls-cert tls.crt --tls-key tls.key --token-file tokens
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

// One heading of the help.
class Group {
 public:
  Group(CLI::App& app, const char* title) : app_(app), title_(title) {}

  template <typename Value>
  CLI::Option* Add(const std::string& name, const char* type, Value& value, const char* help) const {
    return Declare(app_.add_option("--" + name, value, help), type)->capture_default_str();
  }

  template <typename Number>
  void Count(const char* name, Number& value, Number most, const char* help) const {
    CLI::Option* option = Add(name, "N", value, help)->check(CLI::Range(Number{1}, most).description(""));
    if (value == 0) option->default_str("");
  }

  void Switch(const char* name, bool& value, const char* help) const {
    Declare(app_.add_flag(Format("--{}", name), value, help), "");
  }

  CLI::Option* Size(const char* name, int64_t& bytes, const char* help, int64_t least = 1) const {
    const std::string shown = bytes % (1 << 30) == 0   ? Format("{}GiB", bytes >> 30)
                              : bytes % (1 << 20) == 0 ? Format("{}MiB", bytes >> 20)
                                                       : std::to_string(bytes);
    return Add(name, "SIZE", bytes, help)
        ->default_str(bytes == 0 ? "" : shown)
        ->transform(CLI::AsSizeValue(true).description(""))
        ->check(CLI::Range(least, int64_t{1} << 60).description(""));
  }

  void Time(const char* name, Seconds& time, double least, const char* help) const {
    const auto check = [least](const std::string& typed) {
      double seconds = 0;
      if (absl::SimpleAtod(typed, &seconds) && seconds >= least && seconds <= kMostSeconds)
        return std::string();
      return Format("{} is not a number of seconds from {} to {}", Quoted(typed), least, kMostSeconds);
    };
    const auto take = [&time](double seconds) { time = Seconds(seconds); };
    Declare(app_.add_option_function<double>(Format("--{}", name), take, help), "SECONDS")
        ->default_str(Format("{}", time.count()))
        ->check(check);
  }

  void OptionalAddress(const char* name, std::string& address, const char* help) const {
    Add(name, "HOST:PORT", address, help)->check([](const std::string& typed) {
      return IsOff(typed) ? "" : CheckAddress(typed);
    });
  }

  void Word(const char* name, const char* type, std::string& word, std::vector<std::string> choices,
            const char* help) const {
    Add(name, type, word, help)
        ->transform(CLI::IsMember(std::move(choices), CLI::ignore_case).description(""));
  }

 private:
  CLI::Option* Declare(CLI::Option* option, const char* type) const {
    const std::string name = absl::StrReplaceAll(option->get_single_name(), {{"-", "_"}});
    return option->envname("P2O_" + absl::AsciiStrToUpper(name))->type_name(type)->group(title_);
  }

  CLI::App& app_;
  const char* title_;
};

void AddAddresses(CLI::App& app, ServerOptions& server) {
  const Group group(app, "ADDRESSES");
  group.Add("listen", "HOST:PORT", server.listen, "The gRPC service; port 0 takes a free one")
      ->check(CheckAddress);
  group.OptionalAddress("metrics-listen", server.metrics_listen, "Prometheus's /metrics, or \"off\"");
  group.OptionalAddress("health-listen", server.health_listen,
                        "gRPC health checks without TLS, for probes; default: off");
  group.Time("max-connection-age", server.max_connection_age, 0,
             "Ask callers to reconnect after this long, so that they find new servers; 0 for never");
}

void AddAccess(CLI::App& app, AccessOptions& access, bool& allow_anonymous) {
  const Group group(app, "ACCESS (the files are read again when they change)");
  // A script's unset variable, or a missing secret, must not leave a server open.
  const auto file = [&](const char* name, std::string& path, const char* help) {
    return group.Add(name, kFileType, path, help)->check([](const std::string& typed) {
      return typed.empty() ? "the path is empty" : "";
    });
  };
  CLI::Option* certificate = file("tls-cert", access.tls_cert, "Serve TLS with this PEM certificate chain");
  CLI::Option* key = file("tls-key", access.tls_key, "Its PEM private key");
  certificate->needs(key);
  key->needs(certificate);
  file("tls-client-ca", access.tls_client_ca, "Require a client certificate from one of these authorities")
      ->needs(certificate);
  file("token-file", access.token_file,
       "Require one of these bearer tokens; each line is TOKEN or NAME: TOKEN");
  group.Switch("allow-anonymous", allow_anonymous,
               "Listen beyond loopback with neither tokens nor client certificates");
}

void AddLimits(CLI::App& app, ServerOptions& server) {
  const Group group(app, "LIMITS (a SIZE may be 500MB or 2GiB)");
  group.Count("max-queue", server.max_queue, 1'000'000,
              "Calls that may be uploading or awaiting a worker; default: 64, or fewer with little memory");
  group.Count(
      "max-calls", server.max_calls, 10'000'000,
      "Calls that may be open, with unread replies; default: 256, or twice the queue and the workers");
  group.Size("max-upload-bytes", server.upload_limits.bytes, "One call's files together");
  group.Count("max-files", server.upload_limits.files, int64_t{1'000'000}, "Files in one call or archive");
  group.Size("max-expanded-bytes", server.max_expanded_bytes, "What a tar.gz or zip may expand to", 0);
  group.Size("max-graph-bytes", server.graph_limits.graph_bytes, "The graph file");
  group.Count("max-operators", server.graph_limits.operators, int64_t{1'000'000'000},
              "Operators and operands in the Paddle graph, and values in the ONNX graph");
  group.Count("max-nesting", server.graph_limits.nesting, Limits().nesting, "Depth of if and while");
  group.Size("max-output-bytes", server.max_output_bytes, "One call's artifacts together");
  group.Size("max-spool-bytes", server.max_spool_bytes,
             "Disk space for all calls together, if the disk has that much");
  group.Size("max-job-memory-bytes", server.max_job_memory_bytes,
             "Memory for each job; default: what fits the machine, up to 4GiB");
  group.Time("job-timeout", server.job_timeout, 0.001, "Time that a job may run");
  group.Time("stall-timeout", server.stall_timeout, 0.001, "Time in which a transfer must gain 64 KiB");
}

bool IsGiven(const std::string& flag, std::span<char*> arguments) {
  return std::ranges::any_of(arguments,
                             [&](std::string_view word) { return word.substr(0, word.find('=')) == flag; });
}

// CLI11 passes over a variable that fails its check, so each is handed to it as a flag that the real ones
// override. It takes arguments last first.
std::vector<std::string> WithVariables(const CLI::App& app, std::span<char*> arguments) {
  std::vector<std::string> reversed(arguments.rbegin(), arguments.rend() - 1);
  for (const CLI::Option* option : app.get_options()) {
    const char* value = std::getenv(option->get_envname().c_str());
    if (value == nullptr) continue;
    if (*value != '\0') {
      reversed.push_back(Format("{}={}", option->get_name(), value));
    } else if (option->get_type_name().starts_with(kFileType) && !IsGiven(option->get_name(), arguments)) {
      throw CLI::ValidationError(option->get_envname(),
                                 "the variable is set, but empty; give it a path, or unset it");
    }
  }
  return reversed;
}

void RequireAccessControl(const ServerOptions& server) {
  if (!server.access.token_file.empty() || !server.access.tls_client_ca.empty()) return;
  if (IsLoopback(server.listen)) return;
  throw CLI::ValidationError(
      "--listen",
      Format("{} is beyond loopback, where anyone could call. Add --token-file or --tls-client-ca, or "
             "--allow-anonymous if the network lets only trusted callers in.",
             Quoted(server.listen)));
}

// Returns whether the flags ask for more memory than there is.
bool FitToMachine(ServerOptions& server) {
  const Machine machine = MeasureMachine(server.spool_dir);
  Wishes wishes{.spool_bytes = server.max_spool_bytes};
  if (server.workers > 0) wishes.workers = server.workers;
  if (server.max_job_memory_bytes > 0) wishes.job_memory_bytes = server.max_job_memory_bytes;
  const Sizing sizing = SizeFor(machine, wishes);
  server.workers = sizing.workers;
  server.max_job_memory_bytes = sizing.job_memory_bytes;
  server.max_spool_bytes = sizing.spool_bytes;
  server.own_memory_bytes = sizing.own_memory_bytes;
  if (server.max_queue == 0) server.max_queue = sizing.queue;
  if (server.max_calls == 0) server.max_calls = std::max(256, 2 * (server.max_queue + server.workers));
  // Each of these is one file.
  for (int64_t* bytes : {&server.upload_limits.bytes, &server.max_expanded_bytes, &server.max_output_bytes})
    *bytes = std::min(*bytes, machine.file_bytes);
  return sizing.overcommitted;
}

}  // namespace

std::expected<Flags, int> ParseFlags(std::span<char*> arguments) {
  Flags flags;
  ServerOptions& server = flags.server;
  std::string isolation = "process";
  bool allow_anonymous = false;
  std::string spool_dir;

  CLI::App app("Serves PaddlePaddle to ONNX conversion over gRPC.", "p2o-server");
  app.footer(kFooter);
  app.get_formatter()->enable_footer_formatting(false);
  app.option_defaults()->take_last();
  app.set_version_flag("--version", Format("p2o-server {}", Version()));
  const Group group(app, "OPTIONS");
  group.Count("workers", server.workers, 4096,
              "Jobs that run at once; default: the CPUs that the server may use");
  group.Word("isolation", "MODE", isolation, {"thread", "process"},
             R"(Where a job runs: in a confined "process" of its own, or on a "thread" of the server)");
  group.Add("spool-dir", "DIR", spool_dir, "Folder for uploads and results; default: $TMPDIR or /tmp");
  group.Time("shutdown-delay", server.shutdown_delay, 0,
             "Time after SIGTERM in which health checks fail but calls are still taken");
  group.Time("shutdown-timeout", server.shutdown_timeout, 0, "Time that calls then get to finish");
  group.Word("log-level", "LEVEL", flags.log_level, {"info", "warn", "warning", "error", "off"},
             "Least severity that is logged: info, warn, error or off");
  AddAddresses(app, server);
  AddAccess(app, server.access, allow_anonymous);
  AddLimits(app, server);
  try {
    app.parse(WithVariables(app, arguments));
    server.isolate_processes = isolation == "process";
    if (!server.isolate_processes && app.count("--max-job-memory-bytes") > 0) {
      throw CLI::RequiresError("--max-job-memory-bytes", "--isolation process");
    }
    if (!allow_anonymous) RequireAccessControl(server);
  } catch (const CLI::ParseError& error) {
    return std::unexpected(app.exit(error) == 0 ? 0 : kUsageExitCode);
  }

  if (IsOff(server.metrics_listen)) server.metrics_listen.clear();
  if (IsOff(server.health_listen)) server.health_listen.clear();
  server.spool_dir = spool_dir.empty() ? std::filesystem::temp_directory_path().string() : spool_dir;
  flags.overcommitted = FitToMachine(server);
  return flags;
}

}  // namespace p2o::service
