#include "engine/onnx/skeleton.h"

#include <algorithm>
#include <array>
#include <memory_resource>
#include <set>
#include <unordered_set>

#include "engine/base/cancellation.h"
#include "engine/graph/to_proto.h"

namespace p2o {
namespace {

// Runtimes refuse an IR version that is newer than they are, whatever the model holds.
int64_t LowestIrVersion(int opset) {
  constexpr std::array kFirstOpsets = {9, 10, 11, 12, 15, 19, 21, 23, 24, 25};  // Of IR versions 4, 5, ...
  return 3 + std::ranges::count_if(kFirstOpsets, [&](int first) { return first <= opset; });
}

// ONNX's own inference loses the shapes that come out of a body or a foreign node. It also stops at a Resize
// unless it knows how many sizes there are, which inside a body it cannot work out from outer constants.
bool NeedsDeclaring(const Node& node, const Value* output) {
  const auto is_sizes = [](const Use& use) { return use.slot == 3 && use.node->Is("Resize"); };
  return !node.bodies.empty() || !node.domain.empty() || std::ranges::any_of(output->uses(), is_sizes);
}

// Shape inference, the checker's or a runtime's, reads small operands and lists of integers. Only the lengths
// of a Split can make a long list.
bool IsLarge(const Value* constant) {
  const Tensor& tensor = *constant->constant;
  const bool is_list = tensor.dtype() == DType::kInt64 && tensor.shape().size() == 1;
  const auto gives_lengths = [](const Use& use) { return use.node->Is("Split") && use.slot == 1; };
  return tensor.bytes()->size() > (is_list ? 1 << 16 : 1 << 10) &&
         std::ranges::none_of(constant->uses(), gives_lengths);
}

void SetEntry(onnx::StringStringEntryProto& entry, const std::string& key, const std::string& value) {
  entry.set_key(key);
  entry.set_value(value);
}

class SkeletonBuilder {
 public:
  SkeletonBuilder(Names& names, std::stop_token stop) : names_(names), stop_(std::move(stop)) {}

  Skeleton Build(Graph& graph, int opset, std::string_view producer_version) && {
    onnx::ModelProto& proto = skeleton_.proto;
    proto.set_ir_version(LowestIrVersion(opset));
    proto.set_producer_name("p2o");
    proto.set_producer_version(producer_version);
    AddGraph(graph, "main", *proto.mutable_graph());
    for (const Value* constant : constants_) AddInitializer(constant);
    for (const std::string& domain : domains_) {
      onnx::OperatorSetIdProto& import = *proto.add_opset_import();
      import.set_domain(domain);
      import.set_version(domain.empty() ? opset : 1);
    }
    return std::move(skeleton_);
  }

 private:
  void Describe(const Value* value, onnx::ValueInfoProto& info) {
    info.set_name(names_.Of(value));
    ToProto(value->type, [&](Dim symbol) { return names_.Of(symbol); }, *info.mutable_type());
  }

  void AddGraph(const Graph& graph, const std::string& name, onnx::GraphProto& proto) {
    proto.set_name(name);
    for (const Value* input : graph.inputs) Describe(input, *proto.add_input());
    const std::unordered_set<const Value*> outputs(graph.outputs().begin(), graph.outputs().end());
    for (const Node& node : graph.nodes()) {
      ThrowIfCancelled(stop_);
      AddNode(node, *proto.add_node());
      for (const Value* output : node.outputs()) {
        if (!outputs.contains(output) && NeedsDeclaring(node, output))
          Describe(output, *proto.add_value_info());
      }
    }
    for (const Value* output : graph.outputs()) Describe(output, *proto.add_output());
  }

  void AddNode(const Node& node, onnx::NodeProto& proto) {
    proto.set_name(node.name);
    proto.set_op_type(node.op);
    if (!node.domain.empty()) proto.set_domain(node.domain);
    domains_.insert(node.domain);
    for (const Value* input : node.inputs()) {
      proto.add_input(input ? names_.Of(input) : "");
      if (input && input->constant && is_listed_.insert(input).second) constants_.push_back(input);
    }
    for (const Value* output : node.outputs()) proto.add_output(names_.Of(output));
    for (const Attribute& attribute : node.attributes) ToProto(attribute, *proto.add_attribute());
    for (size_t i = 0; i < node.bodies.size(); ++i) {
      onnx::AttributeProto& attribute = *proto.add_attribute();
      attribute.set_name(!node.Is("If") ? "body" : i == 0 ? "then_branch" : "else_branch");
      attribute.set_type(onnx::AttributeProto::GRAPH);
      AddGraph(*node.bodies[i], proto.name() + "/" + attribute.name(), *attribute.mutable_g());
    }
  }

  // All of them go in the main graph, where every subgraph sees them.
  void AddInitializer(const Value* constant) {
    ThrowIfCancelled(stop_);
    onnx::GraphProto& graph = *skeleton_.proto.mutable_graph();
    if (skeleton_.proto.ir_version() < 4)
      Describe(constant, *graph.add_input());  // The first versions demand it.
    if (IsLarge(constant)) {
      skeleton_.large.push_back({names_.Of(constant), *constant->constant});
      return;
    }
    onnx::TensorProto& tensor = *graph.add_initializer();
    tensor.set_name(names_.Of(constant));
    ToProto(*constant->constant, tensor);
  }

  Names& names_;
  std::stop_token stop_;
  Skeleton skeleton_;
  std::vector<const Value*> constants_;
  std::pmr::monotonic_buffer_resource arena_;
  std::pmr::unordered_set<const Value*> is_listed_{&arena_};
  std::set<std::string> domains_ = {""};
};

}  // namespace

Skeleton BuildSkeleton(Model& model, Names& names, int opset, std::string_view producer_version) {
  Skeleton skeleton = SkeletonBuilder(names, model.stop()).Build(model.graph(), opset, producer_version);
  for (const auto& [key, value] : model.metadata) SetEntry(*skeleton.proto.add_metadata_props(), key, value);
  return skeleton;
}

void AddExternalInitializer(onnx::GraphProto& graph, const NamedTensor& initializer,
                            const std::string& location, int64_t offset) {
  onnx::TensorProto& proto = *graph.add_initializer();
  proto.set_name(initializer.name);
  DescribeTensor(initializer.tensor, proto);
  proto.set_data_location(onnx::TensorProto::EXTERNAL);
  SetEntry(*proto.add_external_data(), "location", location);
  SetEntry(*proto.add_external_data(), "offset", std::to_string(offset));
  SetEntry(*proto.add_external_data(), "length", std::to_string(initializer.tensor.bytes()->size()));
}

}  // namespace p2o
