#include "engine/onnx/writer.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include <string>
#include <utility>

#include "engine/base/checked_math.h"
#include "engine/base/mention.h"
#include "engine/graph/to_proto.h"

namespace p2o {
namespace {

// Protobuf's parser keeps a few bytes of its 2 GiB in reserve.
constexpr int64_t kLargestMessage = INT32_MAX - 64;

// The tag and the length that stand before a field of bytes or a nested message.
std::string FieldHeader(uint32_t field, int64_t length) {
  constexpr uint32_t kLengthDelimited = 2;
  std::string header;
  {
    google::protobuf::io::StringOutputStream stream(&header);
    google::protobuf::io::CodedOutputStream out(&stream);
    out.WriteTag(field << 3 | kLengthDelimited);
    out.WriteVarint64(length);
  }
  return header;
}

std::string InitializerHeader(const NamedTensor& initializer) {
  onnx::TensorProto proto;
  proto.set_name(initializer.name);
  DescribeTensor(initializer.tensor, proto);
  const int64_t bytes = initializer.tensor.bytes()->size();
  const std::string fields =
      proto.SerializeAsString() + FieldHeader(onnx::TensorProto::kRawDataFieldNumber, bytes);
  return FieldHeader(onnx::GraphProto::kInitializerFieldNumber, CheckedAdd(std::ssize(fields), bytes)) +
         fields;
}

Pieces SingleFile(onnx::ModelProto proto, const std::vector<NamedTensor>& large) {
  Pieces pieces = {MemoryBytes(proto.graph().SerializeAsString())};
  for (const NamedTensor& initializer : large) {
    pieces.push_back(MemoryBytes(InitializerHeader(initializer)));
    pieces.push_back(initializer.tensor.bytes());
  }
  proto.clear_graph();
  const std::string graph_header = FieldHeader(onnx::ModelProto::kGraphFieldNumber, SizeOf(pieces));
  pieces.insert(pieces.begin(), MemoryBytes(proto.SerializeAsString() + graph_header));
  return pieces;
}

// At least the size of the single file.
int64_t SingleFileBound(const Skeleton& skeleton) {
  constexpr int64_t kLongestLength = 10;
  int64_t size = static_cast<int64_t>(skeleton.proto.ByteSizeLong()) + kLongestLength;
  for (const NamedTensor& initializer : skeleton.large) {
    size = CheckedAdd(size + std::ssize(InitializerHeader(initializer)), initializer.tensor.bytes()->size());
  }
  return size;
}

// Windows maps a file only at multiples of 64 KiB, which is too much padding for a smaller tensor.
int64_t Alignment(int64_t bytes) { return bytes >= 1 << 20 ? 64 << 10 : 4 << 10; }

Pieces MoveOut(Skeleton& skeleton, const std::string& file_name) {
  Pieces pieces;
  int64_t offset = 0;
  for (const NamedTensor& initializer : std::exchange(skeleton.large, {})) {
    const SharedBytes& bytes = initializer.tensor.bytes();
    const int64_t alignment = Alignment(bytes->size());
    const int64_t padding = (alignment - offset % alignment) % alignment;
    pieces.push_back(RepeatedBytes(std::string(1, '\0'), padding));
    pieces.push_back(bytes);
    offset += padding;
    AddExternalInitializer(*skeleton.proto.mutable_graph(), initializer, file_name, offset);
    offset = CheckedAdd(offset, bytes->size());
  }
  return pieces;
}

}  // namespace

int64_t SizeOf(const Pieces& pieces) {
  int64_t size = 0;
  for (const SharedBytes& piece : pieces) size = CheckedAdd(size, piece->size());
  return size;
}

OnnxFiles LayOut(Skeleton skeleton, const ExternalData& external) {
  OnnxFiles files;
  if (external.always || SingleFileBound(skeleton) > kLargestMessage)
    files.data = MoveOut(skeleton, external.name);
  if (const int64_t size = SingleFileBound(skeleton); size > kLargestMessage) {
    throw Error(
        Reason::kModelTooLarge,
        Format("even without its weights the ONNX file would have {} bytes, and protobuf reads at most 2 GiB",
               size),
        Format("Convert the model in smaller parts, with {}.", Mention(Option::kOutputs)));
  }
  files.model = SingleFile(std::move(skeleton.proto), skeleton.large);
  return files;
}

}  // namespace p2o
