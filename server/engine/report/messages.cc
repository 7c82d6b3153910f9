#include "engine/report/messages.h"

#include "engine/report/job.h"

namespace p2o {

v1::Problem ToMessage(const Problem& problem) {
  v1::Problem message;
  message.set_reason(problem.reason);
  message.set_message(problem.message);
  message.set_remedy(problem.remedy);
  message.set_operator_(problem.op);
  message.set_location(problem.location);
  message.set_count(problem.count);
  return message;
}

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

Problem FromMessage(const v1::Problem& problem) {
  return {.reason = problem.reason(),
          .message = problem.message(),
          .remedy = problem.remedy(),
          .op = problem.operator_(),
          .location = problem.location(),
          .count = problem.count()};
}

}  // namespace p2o
