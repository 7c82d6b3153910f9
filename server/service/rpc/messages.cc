#include "service/rpc/messages.h"

#include <google/protobuf/io/coded_stream.h>
#include <grpcpp/impl/proto_utils.h>

#include "service/jobs/upload.h"

namespace p2o::service {
namespace {

using google::protobuf::io::CodedInputStream;

// Returns false if the encoding is broken. No request holds a message of its own type, which bounds the
// depth.
bool CountFields(CodedInputStream& input, const google::protobuf::Descriptor& type, int64_t& count) {
  enum WireType : uint8_t { kVarint = 0, kFixed64 = 1, kBytes = 2, kFixed32 = 5 };
  for (uint32_t tag = 0; (tag = input.ReadTag()) != 0; ++count) {
    const uint32_t wire_type = tag & 7;
    int length = wire_type == kFixed64 ? 8 : 4;
    if (uint64_t number = 0; wire_type == kVarint) {
      if (!input.ReadVarint64(&number)) return false;
      continue;
    }
    if (wire_type == kBytes ? !input.ReadVarintSizeAsInt(&length)
                            : wire_type != kFixed64 && wire_type != kFixed32)
      return false;
    const google::protobuf::FieldDescriptor* field = type.FindFieldByNumber(static_cast<int>(tag >> 3));
    if (wire_type != kBytes || field == nullptr || field->message_type() == nullptr) {
      if (!input.Skip(length)) return false;
      continue;
    }
    const CodedInputStream::Limit outer = input.PushLimit(length);
    if (!CountFields(input, *field->message_type(), count)) return false;
    input.PopLimit(outer);
  }
  return input.ConsumedEntireMessage();
}

}  // namespace

std::unique_lock<std::mutex> ParseBounded(grpc::ByteBuffer& bytes, int64_t most_fields,
                                          google::protobuf::Message& message) {
  const auto malformed = [&] {
    return MalformedRequest(Format("a message is no {}", message.GetTypeName()));
  };
  int64_t count = 0;
  {
    grpc::ProtoBufferReader reader(&bytes);
    CodedInputStream input(&reader);
    if (!CountFields(input, *message.GetDescriptor(), count)) throw malformed();
  }
  if (count > most_fields) {
    throw Error(Reason::kLimitExceeded,
                Format("a message has {} fields and entries, and the server reads {}", count, most_fields),
                "Send fewer files and options, or raise the server's --max-files.");
  }

  constexpr int64_t kManyFields = 10'000;
  static std::mutex many_fields;
  std::unique_lock turn(many_fields, std::defer_lock);
  if (count > kManyFields) turn.lock();
  if (!grpc::SerializationTraits<google::protobuf::Message>::Deserialize(&bytes, &message).ok())
    throw malformed();
  return turn;
}

grpc::ByteBuffer Encode(const google::protobuf::Message& message) {
  grpc::ByteBuffer bytes;
  bool is_own = false;
  const grpc::Status status =
      grpc::SerializationTraits<google::protobuf::Message>::Serialize(message, &bytes, &is_own);
  if (!status.ok()) throw InternalError("cannot encode a reply: " + status.error_message());
  return bytes;
}

}  // namespace p2o::service
