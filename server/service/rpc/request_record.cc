#include "service/rpc/request_record.h"

#include <absl/status/status.h>
#include <absl/strings/ascii.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <random>

#include "engine/base/error.h"
#include "service/rpc/log.h"

namespace p2o::service {

std::string RequestId(std::string_view offered) {
  if (!offered.empty() && offered.size() <= 128 && std::ranges::all_of(offered, absl::ascii_isgraph)) {
    return std::string(offered);
  }
  thread_local std::random_device random;
  return Format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

std::string CodeName(grpc::StatusCode code) {
  return absl::StatusCodeToString(static_cast<absl::StatusCode>(code));
}

std::string BackendName(std::optional<v1::Backend> backend) {
  if (!backend) return "none";
  if (*backend == v1::BACKEND_UNSPECIFIED) backend = v1::BACKEND_ONNXRUNTIME;
  return absl::AsciiStrToLower(absl::StripPrefix(v1::Backend_Name(*backend), "BACKEND_"));
}

void Log(const RequestRecord& record) {
  Severity severity = Severity::kInfo;
  if (record.code == grpc::StatusCode::UNAVAILABLE) severity = Severity::kWarning;
  if (record.code == grpc::StatusCode::INTERNAL) severity = Severity::kError;
  Log(severity, "request",
      {{"request_id", record.id},
       {"rpc", record.rpc},
       {"code", CodeName(record.code)},
       {"reason", record.reason},
       {"backend", BackendName(record.backend)},
       {"caller", record.caller},
       {"peer", record.peer},
       {"received_bytes", record.received_bytes},
       {"sent_bytes", record.sent_bytes},
       {"queue_seconds", record.queue_seconds.value_or(0)},
       {"seconds", SecondsSince(record.start)}});
}

}  // namespace p2o::service
