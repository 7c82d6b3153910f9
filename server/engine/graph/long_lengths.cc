#include "engine/graph/long_lengths.h"

#include <onnx/defs/shape_inference.h>
#include <onnx/defs/tensor_proto_util.h>

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "engine/base/checked_math.h"

namespace p2o {
namespace {

using Context = onnx::InferenceContext;
using Infer = onnx::InferenceFunction;
using Lengths = std::vector<int64_t>;

onnx::TensorShapeProto& ResultShape(Context& context, size_t result) {
  return *context.getOutputType(result)->mutable_tensor_type()->mutable_shape();
}

bool HasResultShape(Context& context, size_t result) {
  return context.getOutputType(result)->tensor_type().has_shape();
}

// Unset if the first operand lacks a rank or that axis.
std::optional<int> Axis(Context& context) {
  if (!onnx::hasInputShape(context, 0)) return std::nullopt;
  const int rank = onnx::getInputShape(context, 0).dim_size();
  const int64_t axis = onnx::getAttribute(context, "axis", 0);
  if (axis < -rank || axis >= rank) return std::nullopt;
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

void Concat(Context& context, const Infer& original) {
  original(context);
  const std::optional<int> axis = Axis(context);
  if (!axis || !HasResultShape(context, 0) || !ResultShape(context, 0).dim(*axis).has_dim_value()) return;
  int64_t total = 0;
  for (size_t i = 0; i < context.getNumInputs(); ++i)
    total = CheckedAdd(total, onnx::getInputShape(context, i).dim(*axis).dim_value());
  ResultShape(context, 0).mutable_dim(*axis)->set_dim_value(total);
}

// Empty if they are computed at run time.
Lengths PartsOfSplit(Context& context, int64_t length) {
  if (Lengths listed; onnx::getRepeatedAttribute(context, "split", listed)) return listed;
  if (context.hasInput(1))
    return context.getInputData(1) ? onnx::ParseData<int64_t>(context.getInputData(1)) : Lengths();
  const auto count = static_cast<int64_t>(context.getNumOutputs());
  Lengths parts(count, length / count + (length % count == 0 ? 0 : 1));
  parts.back() = length - CheckedMul(parts.back(), count - 1);
  return parts;
}

void Split(Context& context, const Infer& original) {
  const std::optional<int> axis = Axis(context);
  const int64_t length = axis ? onnx::getInputShape(context, 0).dim(*axis).dim_value() : 0;
  const Lengths parts = length > 0 ? PartsOfSplit(context, length) : Lengths();
  const int64_t total = std::ranges::fold_left(parts, int64_t{0}, CheckedAdd);
  if (length <= INT32_MAX) {
    original(context);
    return;
  }
  if (!parts.empty() && (total != length || parts.size() != context.getNumOutputs()))
    throw onnx::InferenceError("the parts do not add up to the length");
  for (size_t i = 0; i < context.getNumOutputs(); ++i) {
    onnx::propagateElemTypeFromInputToOutput(context, 0, i);
    ResultShape(context, i) = onnx::getInputShape(context, 0);
    ResultShape(context, i).mutable_dim(*axis)->Clear();
    if (!parts.empty()) ResultShape(context, i).mutable_dim(*axis)->set_dim_value(parts[i]);
  }
}

// Unset if ONNX's own count stands.
template <typename T>
std::optional<int64_t> StepsOfRange(Context& context) {
  const auto number = [&](size_t slot) { return onnx::ParseData<T>(context.getInputData(slot)).at(0); };
  const T start = number(0);
  const T limit = number(1);
  const T step = number(2);
  if (step == 0 || (step > 0 ? limit <= start : limit >= start)) return 0;
  if constexpr (std::is_integral_v<T>) {
    const auto gap = [](int64_t a, int64_t b) {
      return static_cast<uint64_t>(std::max(a, b)) - static_cast<uint64_t>(std::min(a, b));
    };
    const uint64_t steps = (gap(start, limit) - 1) / gap(step, 0) + 1;
    if (steps <= INT64_MAX) return static_cast<int64_t>(steps);
  } else if ((double{limit} - start) / step < 0x1p63) {
    return std::nullopt;
  }
  throw onnx::InferenceError("the length does not fit in 64 bits");
}

void Range(Context& context, const Infer& original) {
  original(context);
  if (!context.getInputData(0) || !context.getInputData(1) || !context.getInputData(2)) return;
  const int type = context.getInputData(0)->data_type();
  const std::optional<int64_t> steps = type == onnx::TensorProto::INT64    ? StepsOfRange<int64_t>(context)
                                       : type == onnx::TensorProto::INT32  ? StepsOfRange<int32_t>(context)
                                       : type == onnx::TensorProto::FLOAT  ? StepsOfRange<float>(context)
                                       : type == onnx::TensorProto::DOUBLE ? StepsOfRange<double>(context)
                                                                           : std::nullopt;
  if (steps && HasResultShape(context, 0)) ResultShape(context, 0).mutable_dim(0)->set_dim_value(*steps);
}

// For a function that computes in floating point. The builder has exact rules of its own for these operators.
void ForgetIfRounded(Context& context, const Infer& original) {
  original(context);
  if (!onnx::hasInputShape(context, 0) || !HasResultShape(context, 0)) return;
  const auto is_long = [](const onnx::TensorShapeProto::Dimension& dim) {
    return dim.dim_value() >= 1 << 24;
  };
  if (std::ranges::none_of(onnx::getInputShape(context, 0).dim(), is_long) &&
      std::ranges::none_of(ResultShape(context, 0).dim(), is_long)) {
    return;
  }
  for (size_t i = 0; i < context.getNumOutputs() && HasResultShape(context, i); ++i) {
    for (auto& dim : *ResultShape(context, i).mutable_dim()) dim.Clear();
  }
}

}  // namespace

void MendLongLengths(onnx::OpSchema& schema) {
  constexpr int kFirstExactPools = 22;
  const std::string& op = schema.Name();
  const bool rounds = op == "Resize" || op == "Upsample" || op == "Slice" ||
                      ((op == "MaxPool" || op == "AveragePool") && schema.SinceVersion() < kFirstExactPools);
  const auto mended = op == "Concat"  ? Concat
                      : op == "Split" ? Split
                      : op == "Range" ? Range
                      : rounds        ? ForgetIfRounded
                                      : nullptr;
  if (!mended || !schema.has_type_and_shape_inference_function()) return;
  schema.TypeAndShapeInferenceFunction([mended, original = schema.GetTypeAndShapeInferenceFunction()](
                                           Context& context) { mended(context, original); });
}

}  // namespace p2o
