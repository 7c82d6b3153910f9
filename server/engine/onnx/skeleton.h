#pragma once

#include <onnx/onnx_pb.h>

#include <string>
#include <string_view>
#include <vector>

#include "engine/graph/model.h"
#include "engine/onnx/names.h"

namespace p2o {

struct NamedTensor {
  std::string name;
  Tensor tensor;
};

// A model as ONNX's message, but for its large initializers.
struct Skeleton {
  onnx::ModelProto proto;
  std::vector<NamedTensor> large;
};

Skeleton BuildSkeleton(Model& model, Names& names, int opset, std::string_view producer_version);

// Adds an initializer whose bytes lie at `offset` in the file called `location`.
void AddExternalInitializer(onnx::GraphProto& graph, const NamedTensor& initializer,
                            const std::string& location, int64_t offset);

}  // namespace p2o
