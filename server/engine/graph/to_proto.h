#pragma once

// The graph's small parts as ONNX's messages. The header is slow to compile: keep it out of other headers.

#include <onnx/onnx_pb.h>

#include <functional>
#include <string>

#include "engine/graph/attribute.h"
#include "engine/graph/type.h"

namespace p2o {

// Sets the type and shape, but no data.
void DescribeTensor(const Tensor& tensor, onnx::TensorProto& proto);
// Loads the whole tensor.
void ToProto(const Tensor& tensor, onnx::TensorProto& proto);
void ToProto(const Attribute& attribute, onnx::AttributeProto& proto);

// Names a symbol. An empty name leaves the dimension anonymous.
using SymbolNamer = std::function<std::string(Dim)>;
void ToProto(const Shape& shape, const SymbolNamer& namer, onnx::TensorShapeProto& proto);
void ToProto(const Type& type, const SymbolNamer& namer, onnx::TypeProto& proto);

}  // namespace p2o
