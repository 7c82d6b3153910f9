#include "engine/graph/to_proto.h"

namespace p2o {

void DescribeTensor(const Tensor& tensor, onnx::TensorProto& proto) {
  proto.set_data_type(std::to_underlying(tensor.dtype()));
  proto.mutable_dims()->Add(tensor.shape().begin(), tensor.shape().end());
}

void ToProto(const Tensor& tensor, onnx::TensorProto& proto) {
  DescribeTensor(tensor, proto);
  proto.set_raw_data(tensor.Load());
}

void ToProto(const Attribute& attribute, onnx::AttributeProto& proto) {
  proto.set_name(attribute.name);
  if (const auto* integer = std::get_if<int64_t>(&attribute.value)) {
    proto.set_type(onnx::AttributeProto::INT);
    proto.set_i(*integer);
  } else if (const auto* real = std::get_if<float>(&attribute.value)) {
    proto.set_type(onnx::AttributeProto::FLOAT);
    proto.set_f(*real);
  } else if (const auto* text = std::get_if<std::string>(&attribute.value)) {
    proto.set_type(onnx::AttributeProto::STRING);
    proto.set_s(*text);
  } else if (const auto* integers = std::get_if<std::vector<int64_t>>(&attribute.value)) {
    proto.set_type(onnx::AttributeProto::INTS);
    proto.mutable_ints()->Add(integers->begin(), integers->end());
  } else if (const auto* reals = std::get_if<std::vector<float>>(&attribute.value)) {
    proto.set_type(onnx::AttributeProto::FLOATS);
    proto.mutable_floats()->Add(reals->begin(), reals->end());
  } else if (const auto* texts = std::get_if<std::vector<std::string>>(&attribute.value)) {
    proto.set_type(onnx::AttributeProto::STRINGS);
    proto.mutable_strings()->Add(texts->begin(), texts->end());
  } else {
    proto.set_type(onnx::AttributeProto::TENSOR);
    ToProto(std::get<Tensor>(attribute.value), *proto.mutable_t());
  }
}

void ToProto(const Shape& shape, const SymbolNamer& namer, onnx::TensorShapeProto& proto) {
  for (const Dim dim : shape) {
    onnx::TensorShapeProto::Dimension& dimension = *proto.add_dim();
    if (dim.is_number()) dimension.set_dim_value(dim.value());
    if (!dim.is_symbol()) continue;
    if (std::string name = namer(dim); !name.empty()) dimension.set_dim_param(std::move(name));
  }
}

void ToProto(const Type& type, const SymbolNamer& namer, onnx::TypeProto& proto) {
  onnx::TypeProto& element = type.is_sequence ? *proto.mutable_sequence_type()->mutable_elem_type() : proto;
  onnx::TypeProto::Tensor& tensor = *element.mutable_tensor_type();
  tensor.set_elem_type(std::to_underlying(type.dtype));
  if (type.shape) ToProto(*type.shape, namer, *tensor.mutable_shape());
}

}  // namespace p2o
