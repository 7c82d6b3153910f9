#pragma once

#include <grpcpp/support/status.h>

#include <cstdint>

#include "engine/base/error.h"

namespace p2o::service {

// The status that tells a caller of `error`, with as many of its problems as trailers can safely hold.
// `problem_count` is their number, if the error has only the first.
grpc::Status ToStatus(const Error& error, int64_t problem_count = 0);

}  // namespace p2o::service
