#include "remote/status.h"

#include <absl/status/status.h>
#include <absl/strings/numbers.h>

#include <algorithm>
#include <vector>

#include "engine/base/reason_table.h"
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

// A code that this client does not know is treated as a known one of the same status.
Reason ReasonOf(const v1::Problem& problem, grpc::StatusCode code) {
  const auto status = static_cast<absl::StatusCode>(code);
  if (const auto known = FindReason(problem.reason()); known && RowOf(*known).status == status) return *known;
  switch (KindOf(status)) {
    case ErrorKind::kInvalidInput:
      return Reason::kInvalidOption;
    case ErrorKind::kUnsupported:
      return Reason::kUnsupportedUse;
    case ErrorKind::kLimitExceeded:
      return Reason::kLimitExceeded;
    case ErrorKind::kInternal:
      return Reason::kInternal;
    default:
      return Reason::kCallFailed;
  }
}

std::string ConnectionRemedy(const ServerChoice& server) {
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

bool IsDenial(const grpc::Status& status) {
  return status.error_code() == grpc::UNAUTHENTICATED || status.error_code() == grpc::PERMISSION_DENIED;
}

bool IsReset(const grpc::Status& status) {
  return status.error_code() == grpc::INTERNAL && status.error_message().contains("RST_STREAM");
}

const char* ProxyRemedy(int http_status) {
  switch (http_status) {
    case 401:
    case 403:
      return "Check --token-file, and whom the proxy admits.";
    case 413:
      return "Raise the proxy's limit on a request's size: in nginx, client_max_body_size.";
    case 502:
    case 503:
      return "The proxy cannot reach p2o-server, or lost it. Look in the logs of both.";
    case 408:
    case 504:
      return "Raise the proxy's timeouts: in nginx, grpc_read_timeout and grpc_send_timeout.";
    default:
      return "Check that the proxy passes gRPC calls to p2o-server, and look in its log.";
  }
}

// For a status that gRPC or a proxy made, and which therefore says nothing of the model.
Problem TransportProblem(const Ending& ending, const ServerChoice& server) {
  const grpc::Status& status = ending.status;
  if (status.error_code() == grpc::DEADLINE_EXCEEDED) return TimedOut().problems().front();
  const std::string address = Printable(server.address);
  const Reason reason =
      status.error_code() == grpc::UNAVAILABLE ? Reason::kServerUnreachable : Reason::kCallFailed;
  if (const int http_status = ProxyStatus(status)) {
    return {.reason = reason,
            .message = Format("a proxy at {} answered with HTTP status {}", address, http_status),
            .remedy = ProxyRemedy(http_status)};
  }
  const std::string cause =
      Format("{}: {}", absl::StatusCodeToString(static_cast<absl::StatusCode>(status.error_code())),
             Printable(status.error_message()));
  if (!ending.connected) {
    return {.reason = reason,
            .message = Format("cannot reach the server at {} ({})", address, cause),
            .remedy = ConnectionRemedy(server)};
  }
  if (RetryOf(ending) == Retry::kAfterLoss) {
    return {.reason = Reason::kServerLost,
            .message = Format("the call to {} was cut while its job ran ({})", address, cause),
            .remedy =
                "This model may be what ends the servers, so look in their logs before you send it again. "
                "If they kept running, raise the timeouts of any proxy on the way."};
  }
  // A proxy that answers during the upload then resets the stream, which may hide its HTTP status.
  if (IsReset(status)) {
    return {.reason = reason,
            .message = Format("a proxy at {} cut the call ({})", address, cause),
            .remedy =
                "Its log says why. It may limit a request's size (in nginx, client_max_body_size) or time, "
                "or have lost p2o-server."};
  }
  return {.reason = reason,
          .message = Format("no answer from the server at {} ({})", address, cause),
          .remedy = IsDenial(status)
                        ? "A proxy on the way to the server refused the call. Check --token-file."
                        : "Look in the server's log, and check the limits on size and time of any "
                          "proxy on the way."};
}

}  // namespace

Retry RetryOf(const Ending& ending) {
  const grpc::Status& status = ending.status;
  const grpc::StatusCode code = status.error_code();
  if (const auto infos = Details<google::rpc::ErrorInfo>(status); !infos.empty()) {
    const std::optional<Reason> reason = FindReason(infos.front().reason());
    if (code != grpc::UNAVAILABLE && code != grpc::CANCELLED) return Retry::kNever;
    return reason == Reason::kServerBusy || reason == Reason::kSpoolFull ? Retry::kAfterRefusal
                                                                         : Retry::kAfterFailure;
  }
  // A proxy that loses the server in the middle of a reply can only reset the stream.
  if (code == grpc::UNAVAILABLE || IsReset(status))
    return ending.connected && ending.job_was_open ? Retry::kAfterLoss : Retry::kAfterFailure;
  // gRPC itself gives these two for a call that reaches a server just as it stops.
  const bool is_stopping = (code == grpc::CANCELLED || code == grpc::UNKNOWN) && ProxyStatus(status) == 0;
  return is_stopping ? Retry::kAfterFailure : Retry::kNever;
}

int ProxyStatus(const grpc::Status& status) {
  // gRPC keeps it only in this text.
  constexpr std::string_view kBefore = "http2 header with status: ";
  const std::string text = status.error_message();
  const size_t start = text.find(kBefore);
  int number = 0;
  return start != std::string::npos && absl::SimpleAtoi(text.substr(start + kBefore.size(), 3), &number)
             ? number
             : 0;
}

RemoteError ToError(const Ending& ending, const Connector& connector) {
  const grpc::Status& status = ending.status;
  std::vector<v1::Problem> problems = Details<v1::Problem>(status);
  if (problems.empty()) {
    const Problem problem = TransportProblem(ending, connector.server());
    return {problem.reason, {ToMessage(problem)}, 0};
  }
  if (status.error_code() == grpc::INTERNAL) {
    *problems.front().mutable_remedy() +=
        Format(" The server logged the call as request {}.", connector.request_id());
  }

  int64_t omitted = 0;
  for (const google::rpc::ErrorInfo& info : Details<google::rpc::ErrorInfo>(status)) {
    const auto count = info.metadata().find("problem_count");
    if (uint32_t total = 0; count != info.metadata().end() && absl::SimpleAtoi(count->second, &total)) {
      omitted = std::max<int64_t>(total - std::ssize(problems), 0);
    }
  }
  const Reason reason = ReasonOf(problems.front(), status.error_code());
  return {reason, std::move(problems), omitted};
}

std::chrono::milliseconds RetryDelay(const grpc::Status& status) {
  const std::vector<google::rpc::RetryInfo> infos = Details<google::rpc::RetryInfo>(status);
  if (infos.empty()) return {};
  const google::protobuf::Duration& delay = infos.front().retry_delay();
  return std::chrono::seconds(std::clamp<int64_t>(delay.seconds(), 0, 60)) +
         std::chrono::milliseconds(delay.nanos() / 1'000'000);
}

}  // namespace p2o::cli
