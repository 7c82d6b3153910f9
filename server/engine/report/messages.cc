#include "engine/report/messages.h"

#include "engine/report/job.h"

namespace p2o {

v1::ModelFormat ToMessage(paddle::GraphFormat format) {
  return format == paddle::GraphFormat::kPir ? v1::MODEL_FORMAT_PIR : v1::MODEL_FORMAT_PROTOBUF;
}

v1::TensorInfo ToMessage(const Value* value, Names& names) {
  v1::TensorInfo info;
  info.set_name(names.Of(value));
  info.set_dtype(Name(value->dtype()));
  for (const Dim dim : value->shape()) {
    if (dim.is_number()) {
      info.add_shape()->set_size(dim.value());
    } else {
      info.add_shape()->set_name(names.Of(dim));
    }
  }
  return info;
}

v1::TensorInfo ToMessage(const paddle::Variable& variable) {
  v1::TensorInfo info;
  info.set_name(variable.name);
  info.set_dtype(Name(variable.dtype));
  for (const int64_t length : variable.shape.value_or(std::vector<int64_t>())) {
    const int axis = info.shape_size();
    if (length >= 0) {
      info.add_shape()->set_size(length);
    } else {
      info.add_shape()->set_name(FreeLengthName(variable.name, axis));
    }
  }
  return info;
}

}  // namespace p2o
