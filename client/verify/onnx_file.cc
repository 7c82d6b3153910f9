#include "verify/onnx_file.h"

#include <onnx/onnx_pb.h>

#include <algorithm>
#include <unordered_set>

#include "engine/base/error.h"
#include "engine/base/mention.h"
#include "verify/readable_file.h"

namespace p2o::verify {
namespace {

bool IsHalf(int64_t type) {
  return type == onnx::TensorProto::FLOAT16 || type == onnx::TensorProto::BFLOAT16;
}

bool AnyNode(const onnx::GraphProto& graph, bool (*holds)(const onnx::NodeProto&)) {
  return std::ranges::any_of(graph.node(), [&](const onnx::NodeProto& node) {
    return holds(node) || std::ranges::any_of(node.attribute(), [&](const onnx::AttributeProto& attribute) {
             return attribute.has_g() && AnyNode(attribute.g(), holds);
           });
  });
}

Port ToPort(const onnx::ValueInfoProto& info) {
  return {info.name(), DTypeNumbered(info.type().tensor_type().elem_type())};
}

}  // namespace

DType DTypeNumbered(int64_t onnx_type) {
  const auto dtype = static_cast<DType>(onnx_type);
  const bool is_ours = std::to_underlying(dtype) == onnx_type && ByteSize(dtype) != 0 && !IsComplex(dtype);
  return is_ours ? dtype : DType::kUndefined;
}

OnnxFile::OnnxFile(const std::filesystem::path& path)
    : folder_(std::filesystem::absolute(path).parent_path()), proto_(std::make_unique<onnx::ModelProto>()) {
  std::ifstream file = OpenReadable(path);
  if (!proto_->ParseFromIstream(&file) || proto_->graph().output().empty()) {
    throw Error(Reason::kNotOnnx, Format("{} is not an ONNX model, or is incomplete", Quoted(path.native())),
                "Give the file that p2o-client convert wrote, and the recording after --against.");
  }
}

OnnxFile::~OnnxFile() = default;

Ports OnnxFile::ListPorts() const {
  const onnx::GraphProto& graph = proto_->graph();
  Ports ports;
  std::unordered_set<std::string_view> others = {""};
  for (const onnx::TensorProto& weight : graph.initializer()) others.insert(weight.name());
  for (const onnx::ValueInfoProto& input : graph.input()) {
    if (!others.contains(input.name())) ports.inputs.push_back(ToPort(input));
  }
  for (const onnx::ValueInfoProto& output : graph.output()) {
    ports.outputs.push_back(ToPort(output));
    others.insert(output.name());
  }
  for (const onnx::NodeProto& node : graph.node()) {
    for (const std::string& name : node.output()) {
      if (!others.contains(name))
        ports.intermediates.push_back(
            {.name = name, .node = node.name().empty() ? node.op_type() : node.name()});
    }
  }
  return ports;
}

bool OnnxFile::HasHalves() const {
  const onnx::GraphProto& graph = proto_->graph();
  const auto casts_to_half = [](const onnx::NodeProto& node) {
    return node.op_type() == "Cast" &&
           std::ranges::any_of(node.attribute(), [](const onnx::AttributeProto& to) {
             return to.name() == "to" && IsHalf(to.i());
           });
  };
  return std::ranges::any_of(graph.initializer(), IsHalf, &onnx::TensorProto::data_type) ||
         std::ranges::any_of(graph.input(), IsHalf,
                             [](const auto& input) { return input.type().tensor_type().elem_type(); }) ||
         AnyNode(graph, casts_to_half);
}

bool OnnxFile::SelectsRows() const {
  return AnyNode(proto_->graph(), [](const onnx::NodeProto& node) {
    return node.op_type() == "NonMaxSuppression" || node.op_type() == "TopK";
  });
}

void OnnxFile::AddOutputs(std::span<const std::string> names) {
  for (const std::string& name : names) proto_->mutable_graph()->add_output()->set_name(name);
}

std::string OnnxFile::Serialize() const {
  if (proto_->ByteSizeLong() > INT32_MAX) {
    throw Error(Reason::kLimitExceeded, "with its probes the model would pass 2 GiB",
                Format("Convert it with {}.", Mention(Option::kExternalData)));
  }
  return proto_->SerializeAsString();
}

}  // namespace p2o::verify
