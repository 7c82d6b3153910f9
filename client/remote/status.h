#pragma once

#include <grpcpp/support/status.h>

#include <chrono>

#include "cli/converter.h"
#include "remote/connector.h"

namespace p2o::cli {

// The error that a failed call stands for.
RemoteError ToError(const grpc::Status& status, const Connector& connector);

// Whether another attempt, perhaps on another server, may end otherwise.
bool IsTransient(const grpc::Status& status);
// Whether the server was sound, but had no room for the call.
bool IsBusy(const grpc::Status& status);

// How long the server asks a retry to wait; zero if it does not say.
std::chrono::milliseconds RetryDelay(const grpc::Status& status);

}  // namespace p2o::cli
