#include "engine/graph/operand_checks.h"

#include <algorithm>

#include "engine/base/checked_math.h"

namespace p2o {
namespace {

// Unknown unless it is a number.
Dim Length(const Value* x, int64_t axis) {
  const bool exists = x && x->type.shape && axis < x->rank() && axis >= -x->rank();
  return exists && x->dim(axis).is_number() ? x->dim(axis) : Dim();
}

void RequireLength(const Node& node, int64_t axis, Dim expected, int64_t factor = 1) {
  const Dim length = Length(node.input(0), axis);
  if (length.is_unknown() || expected.is_unknown() || length == CheckedMul(expected.value(), factor)) return;
  throw MalformedGraph(Format("axis {} of {} must have the length {} to fit the weights",
                              node.input(0)->Axis(axis), ToString(node.input(0)->type),
                              expected.value() * factor));
}

void RequireRoomForKernel(const Node& conv) {
  const std::vector<int64_t> kernel = conv.Ints("kernel_shape");
  const std::vector<int64_t> dilations = conv.Ints("dilations");
  const std::vector<int64_t> pads = conv.Ints("pads");
  if (dilations.size() != kernel.size() || pads.size() != 2 * kernel.size()) return;
  for (size_t i = 0; i < kernel.size(); ++i) {
    const Dim length = Length(conv.input(0), 2 + static_cast<int64_t>(i));
    if (length.is_unknown() || length == 0) continue;
    if (CheckedAdd(length.value(), CheckedAdd(pads[i], pads[kernel.size() + i])) >
        (kernel[i] - 1) * dilations[i])
      continue;
    throw MalformedGraph(
        Format("{} is smaller than the kernel {}", ToString(conv.input(0)->type), ToString(kernel)));
  }
}

void RequireIndicesInside(const Node& gather) {
  const Dim length = Length(gather.input(0), gather.Int("axis", 0));
  const auto indices = length.is_unknown() || length == 0 ? std::nullopt : gather.input(1)->AsInts();
  for (const int64_t index : indices.value_or(std::vector<int64_t>())) {
    if (index >= length.value() || index < -length.value())
      throw MalformedGraph(Format("index {} lies outside {}", index, ToString(gather.input(0)->type)));
  }
}

// ONNX multiplies these lengths without a check.
void RequireRoomToSpread(const Node& node) {
  const std::vector<int64_t> strides = node.Ints("strides");
  for (int64_t i = 0; i < std::max<int64_t>(std::ssize(strides), 2); ++i) {
    const Dim length = Length(node.input(0), 2 + i);
    if (length.is_number())
      CheckedMul(length.value(), i < std::ssize(strides) ? strides[i] : node.Int("blocksize", 1));
  }
}

}  // namespace

void RequireFittingLengths(const Node& node) {
  const std::string& op = node.op;
  const Value* weight = node.input(1);
  if (op == "ConvTranspose" || op == "DepthToSpace") RequireRoomToSpread(node);
  if (op == "Conv") {
    RequireLength(node, 1, Length(weight, 1), node.Int("group", 1));
    RequireRoomForKernel(node);
  } else if (op == "ConvTranspose" || op == "BatchNormalization" || op == "InstanceNormalization") {
    RequireLength(node, 1, Length(weight, 0));
  } else if (op == "LSTM" || op == "GRU" || op == "RNN") {
    RequireLength(node, 2, Length(weight, 2));
  } else if (op == "LayerNormalization") {
    RequireLength(node, -1, Length(weight, -1));
  } else if (op == "Gather") {
    RequireIndicesInside(node);
  }
}

}  // namespace p2o
