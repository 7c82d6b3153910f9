#include "service/rpc/log.h"

#include <absl/log/globals.h>
#include <absl/log/initialize.h>
#include <absl/log/log_sink.h>
#include <absl/log/log_sink_registry.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <memory>

#include "engine/base/error.h"
#include "engine/base/quoting.h"

namespace p2o::service {
namespace {

// Never destroyed, as gRPC's threads may log while the process exits.
spdlog::logger& Logger() {
  static auto* const logger = new spdlog::logger("p2o", std::make_shared<spdlog::sinks::stderr_sink_mt>());
  return *logger;
}

class LibraryLog final : public absl::LogSink {
 public:
  void Send(const absl::LogEntry& entry) override {
    // Most of their errors are a peer's, such as a failed handshake.
    const Severity severity = entry.log_severity() == absl::LogSeverity::kFatal  ? Severity::kError
                              : entry.log_severity() == absl::LogSeverity::kInfo ? Severity::kInfo
                                                                                 : Severity::kWarning;
    Log(severity, "library", {{"message", entry.text_message()}});
  }
};

}  // namespace

LogField::LogField(std::string_view key, std::string_view text)
    : json_(text.empty() ? "" : Member(key, JsonString(text))) {}

LogField::LogField(std::string_view key, double number) : json_(Member(key, Format("{:.3f}", number))) {}

std::string LogField::Member(std::string_view key, std::string_view value) {
  return Format(",\"{}\":{}", key, value);
}

void StartLog() {
  Logger().set_pattern(R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l"%v})", spdlog::pattern_time_type::utc);
  absl::InitializeLog();
  absl::SetStderrThreshold(absl::LogSeverityAtLeast::kInfinity);
  static auto* const sink = new LibraryLog;
  absl::AddLogSink(sink);
}

void SetLogLevel(const std::string& level) { Logger().set_level(spdlog::level::from_str(level)); }

void Log(Severity severity, std::string_view event, const std::vector<LogField>& fields) {
  std::string members = LogField("event", event).json();
  for (const LogField& field : fields) members += field.json();
  Logger().log(severity == Severity::kInfo      ? spdlog::level::info
               : severity == Severity::kWarning ? spdlog::level::warn
                                                : spdlog::level::err,
               spdlog::string_view_t(members));
}

}  // namespace p2o::service
