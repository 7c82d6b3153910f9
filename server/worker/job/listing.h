#pragma once

#include <google/protobuf/message.h>

#include <cstdint>
#include <map>
#include <string>

namespace p2o::worker {

// gRPC's default limit on a received message, less room for the rest of a response.
inline constexpr size_t kMostReportBytes = (4 << 20) - (16 << 10);

// Shortens the longest lists in `message` until it takes at most `most_bytes`. Gives the number of entries
// that each lost, by its path. A text that is longer than any list is emptied, and counts as one.
std::map<std::string, int64_t> Abridge(google::protobuf::Message& message, size_t most_bytes);

}  // namespace p2o::worker
