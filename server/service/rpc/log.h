#pragma once

// The server's log: one JSON object on each line of standard error. A thread of its own writes them,
// so a log that nobody reads loses lines and holds up nothing else.

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace p2o::service {

enum class Severity : uint8_t { kInfo, kWarning, kError };

class LogField {
 public:
  // Any bytes are safe as `text`. Empty text leaves the field out.
  LogField(std::string_view key, std::string_view text);
  LogField(std::string_view key, double number);
  LogField(std::string_view key, std::integral auto number) : json_(Member(key, std::to_string(number))) {}

  // With a leading comma.
  const std::string& json() const { return json_; }

 private:
  static std::string Member(std::string_view key, std::string_view value);

  std::string json_;
};

// Call once, before any other thread starts. It also takes over what gRPC and protobuf log.
void StartLog();
// "info", "warn", "error" or "off".
void SetLogLevel(const std::string& level);

void Log(Severity severity, std::string_view event, const std::vector<LogField>& fields = {});

int64_t DroppedLogLines();
// Waits a moment for the lines so far to be written.
void FlushLog();

}  // namespace p2o::service
