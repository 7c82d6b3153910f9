#pragma once

#include <grpcpp/support/status_code_enum.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "p2o/v1/conversion.pb.h"
#include "service/jobs/clock.h"

namespace p2o::service {

// What the log and the metrics learn of one call. Only its id and its certificate are text from the caller.
struct RequestRecord {
  std::string_view rpc;
  std::string id;
  std::string peer;
  std::string caller;  // Once it has been let in.
  Clock::time_point start = Clock::now();
  grpc::StatusCode code = grpc::StatusCode::OK;
  std::string reason;                  // Of the first problem.
  std::optional<v1::Backend> backend;  // A known one, and only of a conversion.
  int64_t received_bytes = 0;
  int64_t sent_bytes = 0;
  std::optional<int64_t> upload_bytes;  // Once the upload is whole.
  std::optional<double> queue_seconds;  // Once a worker has taken the job.
  std::optional<int64_t> output_bytes;  // This and the times once a conversion has succeeded.
  std::vector<v1::StageTime> stage_times;
};

// The caller's own id if it is fit for a log, and otherwise a new one.
std::string RequestId(std::string_view offered);

// Such as "INVALID_ARGUMENT".
std::string CodeName(grpc::StatusCode code);
// Such as "tensorrt", or "none".
std::string BackendName(std::optional<v1::Backend> backend);

// Writes the call's one line.
void Log(const RequestRecord& record);

}  // namespace p2o::service
