#include "engine/onnx/writer.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include <algorithm>
#include <string>

#include "engine/base/checked_math.h"
#include "engine/graph/to_proto.h"

namespace p2o {
namespace {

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

}  // namespace

ModelWriter::ModelWriter(Skeleton skeleton) {
  pieces_.push_back(MemoryBytes(skeleton.proto.graph().SerializeAsString()));
  for (const NamedTensor& initializer : skeleton.large) {
    pieces_.push_back(MemoryBytes(InitializerHeader(initializer)));
    pieces_.push_back(initializer.tensor.bytes());
  }
  for (const SharedBytes& piece : pieces_) size_ = CheckedAdd(size_, piece->size());
  skeleton.proto.clear_graph();
  pieces_.insert(pieces_.begin(), MemoryBytes(skeleton.proto.SerializeAsString() +
                                              FieldHeader(onnx::ModelProto::kGraphFieldNumber, size_)));
  size_ = CheckedAdd(size_, pieces_.front()->size());
  if (size_ > INT32_MAX) {
    throw Error(ErrorKind::kUnsupported, "MODEL_TOO_LARGE",
                Format("the ONNX file would have {} bytes, and protobuf reads at most 2 GiB", size_),
                "Export the model in smaller parts, or with float16 weights.");
  }
}

void ModelWriter::Write(ByteSink& sink, const std::function<void(int64_t)>& on_progress) const {
  constexpr int64_t kStepBytes = 8 << 20;
  int64_t written = 0;
  int64_t reported = 0;
  for (const SharedBytes& piece : pieces_) {
    for (int64_t offset = 0; offset < piece->size(); offset += kStepBytes) {
      const int64_t count = std::min(kStepBytes, piece->size() - offset);
      sink.Copy(*piece, offset, count);
      written += count;
      if (written - reported >= kStepBytes || written == size_) on_progress(reported = written);
    }
  }
}

}  // namespace p2o
