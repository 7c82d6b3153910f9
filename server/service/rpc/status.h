#pragma once

#include <grpcpp/support/status.h>

#include <string_view>

#include "engine/base/error.h"

namespace p2o::service {

// Reasons of the kind kIo that have a status code of their own.
inline constexpr std::string_view kTransferStalled = "TRANSFER_STALLED";
inline constexpr std::string_view kUnauthenticated = "UNAUTHENTICATED";

// The status that tells a caller of `error`, with as many of its problems as trailers can safely hold.
// `problem_count` is their number, if the error has only the first.
grpc::Status ToStatus(const Error& error, int64_t problem_count = 0);

}  // namespace p2o::service
