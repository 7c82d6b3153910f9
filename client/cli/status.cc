#include "cli/status.h"

#include <absl/status/status.h>
#include <absl/strings/numbers.h>

#include <algorithm>
#include <vector>

#include "google/rpc/error_details.pb.h"
#include "google/rpc/status.pb.h"

namespace p2o::cli {
namespace {

template <typename Detail>
std::vector<Detail> Details(const grpc::Status& status) {
  std::vector<Detail> details;
  google::rpc::Status parsed;
  if (!parsed.ParseFromString(status.error_details())) return details;
  for (const google::protobuf::Any& any : parsed.details()) {
    if (Detail detail; any.UnpackTo(&detail)) details.push_back(std::move(detail));
  }
  return details;
}

ErrorKind KindOf(grpc::StatusCode code) {
  switch (code) {
    case grpc::INVALID_ARGUMENT:
      return ErrorKind::kInvalidInput;
    case grpc::FAILED_PRECONDITION:
      return ErrorKind::kUnsupported;
    case grpc::RESOURCE_EXHAUSTED:
      return ErrorKind::kLimitExceeded;
    case grpc::INTERNAL:
      return ErrorKind::kInternal;
    default:
      return ErrorKind::kIo;
  }
}

// For a status that gRPC or a proxy made, and which therefore says nothing of the model.
Problem TransportProblem(const grpc::Status& status, std::string_view address) {
  if (status.error_code() == grpc::DEADLINE_EXCEEDED) return TimedOut().problems().front();
  const bool unreachable = status.error_code() == grpc::UNAVAILABLE;
  const std::string code = absl::StatusCodeToString(static_cast<absl::StatusCode>(status.error_code()));
  return {.reason = unreachable ? "SERVER_UNREACHABLE" : "CALL_FAILED",
          .message = Format("{} the server at {} ({}: {})", unreachable ? "cannot reach" : "no answer from",
                            Printable(address), code, Printable(status.error_message())),
          .remedy =
              "Check that p2o-server runs at that address. To convert without a server, leave out "
              "--server and unset P2O_SERVER."};
}

}  // namespace

RemoteError ToError(const grpc::Status& status, std::string_view address) {
  std::vector<Problem> problems;
  for (const v1::Problem& problem : Details<v1::Problem>(status)) problems.push_back(FromMessage(problem));
  if (problems.empty()) return {ErrorKind::kIo, {TransportProblem(status, address)}, 0};

  int64_t omitted = 0;
  for (const google::rpc::ErrorInfo& info : Details<google::rpc::ErrorInfo>(status)) {
    const auto count = info.metadata().find("problem_count");
    if (uint32_t total = 0; count != info.metadata().end() && absl::SimpleAtoi(count->second, &total)) {
      omitted = std::max<int64_t>(total - std::ssize(problems), 0);
    }
  }
  return {KindOf(status.error_code()), std::move(problems), omitted};
}

std::chrono::milliseconds RetryDelay(const grpc::Status& status) {
  const std::vector<google::rpc::RetryInfo> infos = Details<google::rpc::RetryInfo>(status);
  if (infos.empty()) return {};
  const google::protobuf::Duration& delay = infos.front().retry_delay();
  return std::chrono::seconds(std::clamp<int64_t>(delay.seconds(), 0, 60)) +
         std::chrono::milliseconds(delay.nanos() / 1'000'000);
}

Problem FromMessage(const v1::Problem& problem) {
  return {.reason = problem.reason(),
          .message = problem.message(),
          .remedy = problem.remedy(),
          .op = problem.operator_(),
          .location = problem.location(),
          .count = problem.count()};
}

}  // namespace p2o::cli
