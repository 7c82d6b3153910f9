#include "engine/onnx/checker.h"

#include <onnx/checker.h>
#include <onnx/shape_inference/implementation.h>

#include "engine/graph/schema_registry.h"

namespace p2o {
namespace {

// The steps of check_model's full check, which would itself build every schema and copy the model again.
void CheckFully(onnx::ModelProto& model) {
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
  context.set_schema_registry(&Schemas());
  onnx::checker::check_graph(*graph, context, {});
  onnx::shape_inference::InferShapes(
      model, &Schemas(), onnx::ShapeInferenceOptions(/*check_type_val=*/true, /*strict_mode_val=*/1));
}

}  // namespace

void Check(const Skeleton& skeleton) {
  google::protobuf::Arena arena;
  onnx::ModelProto& proto = *google::protobuf::Arena::Create<onnx::ModelProto>(&arena, skeleton.proto);
  // The checker opens no file for a location that starts with '#'.
  for (const NamedTensor& tensor : skeleton.large)
    AddExternalInitializer(*proto.mutable_graph(), tensor, "#weights", 0);
  try {
    CheckFully(proto);
  } catch (const std::runtime_error& error) {
    throw Error(ErrorKind::kUnsupported, "CHECKER_FAILED",
                Format("ONNX's checker rejects the result: {}", Printable(error.what())),
                "Report it to p2o with the graph file. To look at the result anyway, pass --no-check.");
  }
}

}  // namespace p2o
