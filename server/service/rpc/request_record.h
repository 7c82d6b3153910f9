#pragma once

#include <grpcpp/support/status_code_enum.h>

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "p2o/v1/conversion.pb.h"

namespace p2o::service {

// What the log and the metrics learn of one call. It holds no text from the caller.
struct RequestRecord {
  std::string_view rpc;
  std::string peer;
  std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
  grpc::StatusCode code = grpc::StatusCode::OK;
  std::string reason;  // Of the first problem.
  int64_t received_bytes = 0;
  int64_t sent_bytes = 0;
  std::vector<v1::StageTime> stage_times;
};

double SecondsSince(std::chrono::steady_clock::time_point start);

// Such as "INVALID_ARGUMENT".
std::string CodeName(grpc::StatusCode code);

// Writes the call's one line.
void Log(const RequestRecord& record);

}  // namespace p2o::service
