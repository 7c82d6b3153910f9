#pragma once

#include <grpcpp/support/status.h>

#include "engine/base/error.h"

namespace p2o::service {

// The status that tells a caller of `error`, with as many of its problems as trailers can safely hold.
grpc::Status ToStatus(const Error& error);

}  // namespace p2o::service
