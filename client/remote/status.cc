#include "remote/status.h"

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

std::string TransportRemedy(const grpc::Status& status, const ServerChoice& server) {
  if (status.error_code() == grpc::UNAUTHENTICATED || status.error_code() == grpc::PERMISSION_DENIED) {
    return "A proxy on the way to the server refused the call. Check --token-file.";
  }
  const char* tls = !server.uses_tls() ? "If it uses TLS, give --tls or --tls-ca."
                    : server.tls_cert.empty()
                        ? "It must use TLS, with a certificate for that name which --tls-ca or the system "
                          "trusts. If it requires one of clients, give --tls-cert and --tls-key."
                        : "It must use TLS, with a certificate for that name which --tls-ca or the system "
                          "trusts, and it must trust --tls-cert.";
  return Format(
      "Check that p2o-server runs at that address. {} To convert without a server, leave out --server and "
      "unset P2O_SERVER.",
      tls);
}

// For a status that gRPC or a proxy made, and which therefore says nothing of the model.
Problem TransportProblem(const grpc::Status& status, const ServerChoice& server) {
  if (status.error_code() == grpc::DEADLINE_EXCEEDED) return TimedOut().problems().front();
  const bool unreachable = status.error_code() == grpc::UNAVAILABLE;
  const std::string code = absl::StatusCodeToString(static_cast<absl::StatusCode>(status.error_code()));
  return {.reason = unreachable ? "SERVER_UNREACHABLE" : "CALL_FAILED",
          .message = Format("{} the server at {} ({}: {})", unreachable ? "cannot reach" : "no answer from",
                            Printable(server.address), code, Printable(status.error_message())),
          .remedy = TransportRemedy(status, server)};
}

}  // namespace

bool IsTransient(const grpc::Status& status) {
  // gRPC itself gives the latter two for a call that reaches a server just as it stops.
  const grpc::StatusCode code = status.error_code();
  return code == grpc::UNAVAILABLE || code == grpc::CANCELLED || code == grpc::UNKNOWN;
}

bool IsBusy(const grpc::Status& status) {
  return std::ranges::any_of(Details<google::rpc::ErrorInfo>(status), [](const google::rpc::ErrorInfo& info) {
    return info.reason() == "SERVER_BUSY" || info.reason() == "SPOOL_FULL";
  });
}

RemoteError ToError(const grpc::Status& status, const Connector& connector) {
  std::vector<Problem> problems;
  for (const v1::Problem& problem : Details<v1::Problem>(status)) problems.push_back(FromMessage(problem));
  if (problems.empty()) return {ErrorKind::kIo, {TransportProblem(status, connector.server())}, 0};
  if (status.error_code() == grpc::INTERNAL) {
    problems.front().remedy += Format(" The server logged the call as request {}.", connector.request_id());
  }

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

}  // namespace p2o::cli
