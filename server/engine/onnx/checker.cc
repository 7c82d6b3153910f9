#include "engine/onnx/checker.h"

#include <onnx/checker.h>

namespace p2o {

void Check(const Skeleton& skeleton) {
  onnx::ModelProto proto = skeleton.proto;
  // The checker opens no file for a location that starts with '#'.
  for (const NamedTensor& tensor : skeleton.large)
    AddExternalInitializer(*proto.mutable_graph(), tensor, "#weights", 0);
  try {
    onnx::checker::check_model(proto, /*full_check=*/true);
  } catch (const std::runtime_error& error) {
    throw Error(ErrorKind::kUnsupported, "CHECKER_FAILED",
                Format("ONNX's checker rejects the result: {}", Printable(error.what())),
                "Report it to p2o with the graph file. To look at the result anyway, pass --no-check.");
  }
}

}  // namespace p2o
