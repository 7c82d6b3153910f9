#include "engine/onnx/checker.h"

#include <absl/cleanup/cleanup.h>
#include <onnx/checker.h>
#include <onnx/shape_inference/implementation.h>

#include <map>
#include <utility>

#include "engine/base/cancellation.h"
#include "engine/base/mention.h"
#include "engine/graph/schema_registry.h"

namespace p2o {
namespace {

using TypesByName = std::unordered_map<std::string, onnx::TypeProto*>;

void AddUsedTypes(const onnx::GraphProto& body, const TypesByName& visible, TypesByName& used) {
  for (const onnx::NodeProto& node : body.node()) {
    for (const std::string& name : node.input()) {
      if (const auto found = visible.find(name); found != visible.end()) used.insert(*found);
    }
    for (const onnx::AttributeProto& attribute : node.attribute()) AddUsedTypes(attribute.g(), visible, used);
  }
}

// ONNX copies the type of every value in scope for each body that it enters, which is quadratic in a row of
// Ifs or Loops. So it is shown only those that the bodies use.
void InferWithUsedTypes(const onnx::InferenceFunction& infer, onnx::InferenceContext& context) {
  const auto& node = dynamic_cast<onnx::shape_inference::InferenceContextImpl&>(context);
  const TypesByName*& visible = node.graphInferenceContext_->outer_scope_value_types_by_name;
  TypesByName used;
  for (const auto& [name, body] : node.graphProtoAttributesByName_) AddUsedTypes(*body, *visible, used);
  const absl::Cleanup restore = [&visible, all = std::exchange(visible, &used)] { visible = all; };
  infer(context);
}

// ONNX asks for the schema of each node that it checks, which is the one way into its loops.
class CheckerSchemas final : public onnx::ISchemaRegistry {
 public:
  explicit CheckerSchemas(std::stop_token stop) : stop_(std::move(stop)) {}

  const onnx::OpSchema* GetSchema(const std::string& op, int opset,
                                  const std::string& domain) const override {
    ThrowIfCancelled(stop_);
    const onnx::OpSchema* schema = Schemas().GetSchema(op, opset, domain);
    if (!schema || (op != "If" && op != "Loop")) return schema;
    const auto [entry, is_new] = with_bodies_.try_emplace(schema, *schema);
    if (is_new) {
      entry->second.TypeAndShapeInferenceFunction(
          std::bind_front(InferWithUsedTypes, schema->GetTypeAndShapeInferenceFunction()));
    }
    return &entry->second;
  }

 private:
  std::stop_token stop_;
  mutable std::map<const onnx::OpSchema*, onnx::OpSchema> with_bodies_;
};

// The steps of check_model's full check, which would itself build every schema and copy the model again.
void CheckFully(onnx::ModelProto& model, const CheckerSchemas& schemas) {
  onnx::GraphProto* graph = model.unsafe_arena_release_graph();
  model.mutable_graph()->set_name(graph->name());
  onnx::checker::check_model(model);
  model.unsafe_arena_set_allocated_graph(graph);

  std::unordered_map<std::string, int> opsets;
  for (const onnx::OperatorSetIdProto& import : model.opset_import())
    opsets[import.domain()] = static_cast<int>(import.version());
  onnx::checker::CheckerContext context;
  context.set_ir_version(static_cast<int>(model.ir_version()));
  context.set_opset_imports(std::move(opsets));
  context.set_schema_registry(&schemas);
  onnx::checker::check_graph(*graph, context, {});
  onnx::shape_inference::InferShapes(
      model, &schemas, onnx::ShapeInferenceOptions(/*check_type_val=*/true, /*strict_mode_val=*/1));
}

}  // namespace

void Check(const Skeleton& skeleton, const std::stop_token& stop) {
  google::protobuf::Arena arena;
  onnx::ModelProto& proto = *google::protobuf::Arena::Create<onnx::ModelProto>(&arena, skeleton.proto);
  // The checker opens no file for a location that starts with '#'.
  for (const NamedTensor& tensor : skeleton.large)
    AddExternalInitializer(*proto.mutable_graph(), tensor, "#weights", 0);
  try {
    CheckFully(proto, CheckerSchemas(stop));
  } catch (const std::runtime_error& error) {
    throw Error(Reason::kCheckerFailed,
                Format("ONNX's checker rejects the result: {}", Printable(error.what())),
                Format("Report it to p2o with the graph file. To look at the result anyway, pass {}.",
                       Mention(Option::kNoCheck)));
  }
}

}  // namespace p2o
