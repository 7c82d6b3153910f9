#pragma once

#include <grpcpp/support/status.h>

#include <chrono>
#include <cstdint>

#include "cli/converter.h"
#include "remote/connector.h"

namespace p2o::cli {

// How one attempt at a call ended.
struct Ending {
  grpc::Status status;
  bool connected = true;
  bool job_was_open = false;  // A server may have had the whole upload, and had sent no result.
};

enum class Retry : uint8_t {
  kNever,
  kAfterRefusal,  // The server was sound, but had no room for the call.
  kAfterFailure,  // Another attempt, perhaps on another server, may end otherwise.
  kAfterLoss,     // So it may, unless this call is what ended the server.
};

Retry RetryOf(const Ending& ending);

// The error that a failed call stands for.
RemoteError ToError(const Ending& ending, const Connector& connector);

// The HTTP status with which a proxy answered in the server's place, or 0.
int ProxyStatus(const grpc::Status& status);

// How long the server asks a retry to wait; zero if it does not say.
std::chrono::milliseconds RetryDelay(const grpc::Status& status);

}  // namespace p2o::cli
