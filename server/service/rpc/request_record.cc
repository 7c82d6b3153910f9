#include "service/rpc/request_record.h"

#include <absl/status/status.h>
#include <spdlog/spdlog.h>

#include "engine/base/error.h"

namespace p2o::service {

double SecondsSince(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

std::string CodeName(grpc::StatusCode code) {
  return absl::StatusCodeToString(static_cast<absl::StatusCode>(code));
}

void Log(const RequestRecord& record) {
  spdlog::level::level_enum level = spdlog::level::info;
  if (record.code == grpc::StatusCode::UNAVAILABLE) level = spdlog::level::warn;
  if (record.code == grpc::StatusCode::INTERNAL) level = spdlog::level::err;
  spdlog::log(level,
              Format("rpc={} code={}{}{} peer={} received_bytes={} sent_bytes={} seconds={:.3f}", record.rpc,
                     CodeName(record.code), record.reason.empty() ? "" : " reason=", record.reason,
                     record.peer, record.received_bytes, record.sent_bytes, SecondsSince(record.start)));
}

}  // namespace p2o::service
