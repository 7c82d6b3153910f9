#pragma once

// Results as programs read them: the API's messages in JSON, under their field names.

#include <cstdint>
#include <span>
#include <string>

#include "engine/base/error.h"
#include "p2o/v1/conversion.pb.h"

namespace p2o::cli {

std::string ToJson(const google::protobuf::Message& message);
// `omitted` counts problems beyond those given.
std::string FailureJson(std::span<const v1::Problem> problems, int64_t omitted,
                        ErrorKind kind = ErrorKind::kInvalidInput);

}  // namespace p2o::cli
