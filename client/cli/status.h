#pragma once

#include <grpcpp/support/status.h>

#include <chrono>
#include <string_view>

#include "cli/converter.h"

namespace p2o::cli {

// The error that a failed call to `address` stands for.
RemoteError ToError(const grpc::Status& status, std::string_view address);

// How long the server asks a retry to wait; zero if it does not say.
std::chrono::milliseconds RetryDelay(const grpc::Status& status);

Problem FromMessage(const v1::Problem& problem);

}  // namespace p2o::cli
