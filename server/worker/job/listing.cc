#include "worker/job/listing.h"

#include <memory>
#include <vector>

namespace p2o::worker {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

struct Field {
  Message* owner = nullptr;
  const FieldDescriptor* descriptor = nullptr;
  std::string path;
  size_t bytes = 0;
};

size_t BytesOf(Message& message, const FieldDescriptor* field) {
  const std::unique_ptr<Message> alone(message.New());
  message.GetReflection()->SwapFields(&message, alone.get(), {field});
  const size_t bytes = alone->ByteSizeLong();
  message.GetReflection()->SwapFields(&message, alone.get(), {field});
  return bytes;
}

void FindLongest(Message& message, const std::string& prefix, Field& longest) {
  std::vector<const FieldDescriptor*> fields;
  message.GetReflection()->ListFields(message, &fields);
  for (const FieldDescriptor* field : fields) {
    const std::string path = prefix + std::string(field->name());
    if (!field->is_repeated() && field->message_type() != nullptr) {
      FindLongest(*message.GetReflection()->MutableMessage(&message, field), path + ".", longest);
      continue;
    }
    const size_t bytes = BytesOf(message, field);
    if (bytes > longest.bytes) longest = {&message, field, path, bytes};
  }
}

// Returns how many entries went.
int Shorten(const Field& field) {
  const google::protobuf::Reflection& reflection = *field.owner->GetReflection();
  if (!field.descriptor->is_repeated()) {
    reflection.ClearField(field.owner, field.descriptor);
    return 1;
  }
  const int count = (reflection.FieldSize(*field.owner, field.descriptor) + 3) / 4;
  for (int i = 0; i < count; ++i) reflection.RemoveLast(field.owner, field.descriptor);
  return count;
}

}  // namespace

std::map<std::string, int64_t> Abridge(Message& message, size_t most_bytes) {
  std::map<std::string, int64_t> omitted;
  while (message.ByteSizeLong() > most_bytes) {
    Field longest;
    FindLongest(message, "", longest);
    if (longest.owner == nullptr) break;
    omitted[longest.path] += Shorten(longest);
  }
  return omitted;
}

}  // namespace p2o::worker
