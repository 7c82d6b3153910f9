#include "engine/onnx/checker.h"

#include <onnx/checker.h>

#include "engine/graph/to_proto.h"

namespace p2o {

void Check(const Skeleton& skeleton) {
  onnx::ModelProto proto = skeleton.proto;
  for (const auto& [name, tensor] : skeleton.large) {
    onnx::TensorProto& stub = *proto.mutable_graph()->add_initializer();
    stub.set_name(name);
    DescribeTensor(tensor, stub);
    // The checker opens no file for a location that starts with '#'.
    stub.set_data_location(onnx::TensorProto::EXTERNAL);
    onnx::StringStringEntryProto& location = *stub.add_external_data();
    location.set_key("location");
    location.set_value("#weights");
  }
  try {
    onnx::checker::check_model(proto, /*full_check=*/true);
  } catch (const std::runtime_error& error) {
    throw Error(ErrorKind::kUnsupported, "CHECKER_FAILED",
                Format("ONNX's checker rejects the result: {}", Printable(error.what())),
                "Report it to p2o with the graph file. To look at the result anyway, pass --no-check.");
  }
}

}  // namespace p2o
