#pragma once

// Calls get their messages encoded. Left to gRPC, each of its threads would parse whatever arrives, and 4 MiB
// of empty entries take 200 MB.

#include <google/protobuf/message.h>
#include <grpcpp/support/byte_buffer.h>

#include <cstdint>
#include <mutex>

namespace p2o::service {

// Throws if `bytes` are no such message, or have more than `most_fields` at all depths. For one with many, it
// gives a lock that lets only one of those exist at a time.
std::unique_lock<std::mutex> ParseBounded(grpc::ByteBuffer& bytes, int64_t most_fields,
                                          google::protobuf::Message& message);

// Gives `use` the message, which lives no longer than that.
template <typename Message>
void Decode(grpc::ByteBuffer& bytes, int64_t most_fields, const auto& use) {
  std::unique_lock<std::mutex> turn;
  Message message;
  turn = ParseBounded(bytes, most_fields, message);
  use(message);
}

grpc::ByteBuffer Encode(const google::protobuf::Message& message);

}  // namespace p2o::service
