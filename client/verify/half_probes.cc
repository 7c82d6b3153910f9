#include "verify/half_probes.h"

#include <onnx/shape_inference/implementation.h>

#include <algorithm>
#include <ranges>
#include <unordered_map>
#include <unordered_set>

#include "engine/graph/traits.h"
#include "engine/precision/half/precision.h"
#include "verify/imported_model.h"
#include "verify/session.h"

namespace p2o::verify {
namespace {

using onnx::AttributeProto;
using onnx::GraphProto;
using onnx::NodeProto;
using onnx::TensorProto;

// The slots of a node that are float16.
struct HalfSlots {
  struct Input {
    int slot;
    bool is_weight;
  };
  std::vector<Input> inputs;
  std::vector<int> outputs;
};
using SlotsByNode = std::unordered_map<const Node*, HalfSlots>;

// Weights need no probe, as they were rounded when the file was written.
SlotsByNode DeclaredSlots(Model& model) {
  const auto is_half = [](const Value* value) {
    return value && value->dtype() == DType::kFloat16 && !value->type.is_sequence && !value->constant;
  };
  SlotsByNode slots;
  ForEachNode(model.graph(), [&](const Node& node) {
    if (!node.bodies.empty() || Has(node, Trait::kReadsOnlyShape)) return;
    for (int i = 0; i < std::ssize(node.inputs()); ++i) {
      if (is_half(node.input(i))) slots[&node].inputs.push_back({i, false});
    }
    for (int i = 0; i < std::ssize(node.outputs()); ++i) {
      if (is_half(node.output(i))) slots[&node].outputs.push_back(i);
    }
  });
  return slots;
}

SlotsByNode PlannedSlots(Model& model, int opset) {
  SlotsByNode slots;
  for (const Step& step : ChoosePrecisions(model, opset, {})) {
    if (!step.is_half || !step.node->bodies.empty()) continue;
    HalfSlots& half = slots[step.node];
    for (const Use& read : step.reads)
      half.inputs.push_back({static_cast<int>(read.slot), ValueAt(read)->constant.has_value()});
    const Values& outputs = step.node->outputs();
    for (const Value* result : step.results)
      half.outputs.push_back(static_cast<int>(std::ranges::find(outputs, result) - outputs.begin()));
  }
  return slots;
}

NodeProto& AddNode(GraphProto& graph, const char* op, const std::string& input, const std::string& output,
                   const char* attribute_name, int64_t number) {
  NodeProto& node = *graph.add_node();
  node.set_op_type(op);
  node.add_input(input);
  node.add_output(output);
  AttributeProto& attribute = *node.add_attribute();
  attribute.set_name(attribute_name);
  attribute.set_type(AttributeProto::INT);
  attribute.set_i(number);
  return node;
}

void Widen(onnx::TypeProto& type) {
  if (type.has_sequence_type()) Widen(*type.mutable_sequence_type()->mutable_elem_type());
  if (type.tensor_type().elem_type() == TensorProto::FLOAT16)
    type.mutable_tensor_type()->set_elem_type(TensorProto::FLOAT);
}

class Rewriter {
 public:
  Rewriter(std::unordered_map<const NodeProto*, HalfSlots> slots, HalfProbes& result)
      : slots_(std::move(slots)), result_(result) {}

  void Rewrite(GraphProto& graph) {
    google::protobuf::RepeatedPtrField<NodeProto> nodes;
    nodes.Swap(graph.mutable_node());
    graph.clear_value_info();
    // Weights stay as they are stored, perhaps in another file, behind a Cast.
    std::unordered_map<std::string, std::string> stored_names;
    for (TensorProto& weight : *graph.mutable_initializer()) {
      if (weight.data_type() != TensorProto::FLOAT16) continue;
      const std::string& stored = stored_names[weight.name()] = FreshName();
      AddNode(graph, "Cast", stored, weight.name(), "to", TensorProto::FLOAT);
      weight.set_name(stored);
    }
    for (onnx::ValueInfoProto& input : *graph.mutable_input()) {
      if (stored_names.contains(input.name())) {
        input.set_name(stored_names.at(input.name()));
      } else {
        Widen(*input.mutable_type());
      }
    }
    for (onnx::ValueInfoProto& output : *graph.mutable_output()) Widen(*output.mutable_type());
    for (NodeProto& node : nodes) Rewrite(node, graph);
  }

 private:
  void Rewrite(NodeProto& original, GraphProto& graph) {
    bool gives_half = false;
    for (AttributeProto& attribute : *original.mutable_attribute()) {
      if (attribute.has_g()) Rewrite(*attribute.mutable_g());
      if ((attribute.name() == "to" || attribute.name() == "dtype") && attribute.i() == TensorProto::FLOAT16)
        attribute.set_i(TensorProto::FLOAT);
      gives_half |= attribute.t().data_type() == TensorProto::FLOAT16;
    }
    const HalfSlots& slots = slots_[&original];
    HalfNode half{.name = original.name().empty() ? original.op_type() : original.name()};
    for (const auto [slot, is_weight] : slots.inputs) {
      const std::string name = original.input(slot);
      if (!probe_of_result_.contains(name)) {
        original.set_input(slot, FreshName());
        half.probes.push_back(AddProbe(graph, name, original.input(slot), {half.name, name, is_weight}));
      } else {
        half.probes.push_back(probe_of_result_.at(name));
      }
    }
    NodeProto& node = *graph.add_node() = std::move(original);
    if (gives_half) {  // A Constant or a ConstantOfShape.
      const std::string name = std::exchange(*node.mutable_output(0), FreshName());
      AddNode(graph, "Cast", node.output(0), name, "to", TensorProto::FLOAT);
      return;
    }
    for (const int slot : slots.outputs) {
      const std::string name = std::exchange(*node.mutable_output(slot), FreshName());
      half.probes.push_back(probe_of_result_[name] =
                                AddProbe(graph, node.output(slot), name, {half.name, name}));
    }
    // These follow their neighbours, and may be added after --keep-fp32 is read.
    const bool copies = node.op_type() == "Cast" || node.op_type() == "Identity" ||
                        (node.op_type() == "Sum" && node.input_size() == 1);
    if (!half.probes.empty() && !copies) result_.nodes.push_back(std::move(half));
  }

  size_t AddProbe(GraphProto& graph, const std::string& input, const std::string& output, Probe probe) {
    AddNode(graph, kFilterOp, input, output, kFilterIndex, std::ssize(result_.probes))
        .set_domain(kFilterDomain);
    result_.probes.push_back(std::move(probe));
    return result_.probes.size() - 1;
  }

  std::string FreshName() { return Format("{}/{}", kFilterDomain, fresh_names_++); }

  std::unordered_map<const NodeProto*, HalfSlots> slots_;
  HalfProbes& result_;
  std::unordered_map<std::string, size_t> probe_of_result_;
  int64_t fresh_names_ = 0;
};

std::unordered_map<const NodeProto*, HalfSlots> FindHalfSlots(OnnxFile& file, HalfProbes& result) {
  onnx::ModelProto& proto = file.proto();
  int opset = 0;
  for (const onnx::OperatorSetIdProto& import : proto.opset_import()) {
    if (import.domain().empty() || import.domain() == "ai.onnx") opset = static_cast<int>(import.version());
  }
  for (const onnx::StringStringEntryProto& entry : proto.metadata_props()) {
    if (entry.key() != kKeptMetadataKey) continue;
    for (const auto line : std::views::split(entry.value(), '\n'))
      result.kept.emplace_back(line.begin(), line.end());
  }
  onnx::shape_inference::InferShapes(proto, onnx::OpSchemaRegistry::Instance(),
                                     onnx::ShapeInferenceOptions(false, 0, /*data_prop_val=*/true));
  ImportedModel imported(proto.graph(), file.folder());
  SlotsByNode slots = DeclaredSlots(imported.model);
  result.is_declared = !slots.empty() || !result.kept.empty();
  if (!result.is_declared) slots = PlannedSlots(imported.model, opset);
  std::unordered_map<const NodeProto*, HalfSlots> by_proto;
  for (const auto& [node_proto, node] : imported.nodes) by_proto[node_proto] = std::move(slots[node]);
  return by_proto;
}

}  // namespace

HalfProbes InsertHalfProbes(OnnxFile& file) {
  std::unordered_set<std::string> half_outputs;
  for (const Port& output : file.ListPorts().outputs) {
    if (output.dtype == DType::kFloat16) half_outputs.insert(output.name);
  }
  HalfProbes result;
  Rewriter(FindHalfSlots(file, result), result).Rewrite(*file.proto().mutable_graph());
  for (Probe& probe : result.probes) probe.is_interface = half_outputs.contains(probe.tensor);
  onnx::OperatorSetIdProto& import = *file.proto().add_opset_import();
  import.set_domain(kFilterDomain);
  import.set_version(1);
  return result;
}

}  // namespace p2o::verify
