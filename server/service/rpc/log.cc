#include "service/rpc/log.h"

#include <absl/log/globals.h>
#include <absl/log/initialize.h>
#include <absl/log/log_sink.h>
#include <absl/log/log_sink_registry.h>
#include <spdlog/async.h>
#include <spdlog/sinks/base_sink.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <array>
#include <memory>
#include <semaphore>

#include "engine/base/byte_sink.h"
#include "engine/base/error.h"
#include "engine/base/quoting.h"

namespace p2o::service {
namespace {

constexpr size_t kMostWaitingLines = 1024;

// A flush of an asynchronous logger does not wait, so this tells when one has arrived.
class StandardError final : public spdlog::sinks::base_sink<std::mutex> {
 public:
  std::counting_semaphore<> flushed{0};

 protected:
  // Not through stdio, whose lock a blocked write would hold at exit.
  void sink_it_(const spdlog::details::log_msg& message) override {
    spdlog::memory_buf_t line;
    formatter_->format(message, line);
    WriteGathered(STDERR_FILENO, std::array{std::string_view(line.data(), line.size())});
  }
  void flush_() override { flushed.release(); }
};

struct Pipeline {
  std::shared_ptr<StandardError> sink = std::make_shared<StandardError>();
  std::shared_ptr<spdlog::details::thread_pool> queue =
      std::make_shared<spdlog::details::thread_pool>(kMostWaitingLines, 1);
  std::shared_ptr<spdlog::logger> logger =
      std::make_shared<spdlog::async_logger>("p2o", sink, queue, spdlog::async_overflow_policy::discard_new);
};

// Never destroyed, as gRPC's threads may log while the process exits.
Pipeline& ThePipeline() {
  static auto* const pipeline = new Pipeline;
  return *pipeline;
}

spdlog::logger& Logger() { return *ThePipeline().logger; }

class LibraryLog final : public absl::LogSink {
 public:
  void Send(const absl::LogEntry& entry) override {
    // Most of their errors are a peer's, such as a failed handshake.
    const Severity severity = entry.log_severity() == absl::LogSeverity::kFatal  ? Severity::kError
                              : entry.log_severity() == absl::LogSeverity::kInfo ? Severity::kInfo
                                                                                 : Severity::kWarning;
    Log(severity, "library", {{"message", entry.text_message()}});
    if (severity == Severity::kError) FlushLog();  // The process is about to abort.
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

int64_t DroppedLogLines() { return static_cast<int64_t>(ThePipeline().queue->discard_counter()); }

void FlushLog() {
  Logger().flush();
  std::ignore = ThePipeline().sink->flushed.try_acquire_for(std::chrono::seconds(1));
}

}  // namespace p2o::service
