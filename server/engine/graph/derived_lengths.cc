#include "engine/graph/derived_lengths.h"

#include <algorithm>

#include "engine/base/checked_math.h"
#include "engine/graph/traits.h"

namespace p2o {
namespace {

Dim Product(std::span<const Dim> lengths, Symbols& symbols) {
  Dim product = 1;
  for (const Dim length : lengths) product = symbols.Mul(product, length);
  return product;
}

std::optional<Shape> WindowedShape(const Node& node, Symbols& symbols) {
  const Shape& from = node.input(0)->shape();
  const std::vector<int64_t> kernel = node.Ints("kernel_shape");
  const size_t axes = kernel.size();
  const auto list = [&](std::string_view name, size_t count, int64_t fallback) {
    std::vector<int64_t> numbers = node.Ints(name);
    numbers.resize(count, fallback);
    return numbers;
  };
  if (axes + 2 != from.size() || node.Int("ceil_mode", 0) || !node.Ints("output_shape").empty())
    return std::nullopt;
  const bool pads_itself = node.String("auto_pad", "NOTSET").starts_with("SAME");
  const std::vector<int64_t> strides = list("strides", axes, 1);
  const std::vector<int64_t> dilations = list("dilations", axes, 1);
  const std::vector<int64_t> pads = list("pads", 2 * axes, 0);
  const std::vector<int64_t> extra = list("output_padding", axes, 0);
  Shape shape(from.size());
  for (size_t i = 0; i < axes; ++i) {
    const Dim length = from[2 + i];
    if (!length.is_symbol()) continue;
    const int64_t overhang =
        CheckedAdd((kernel[i] - 1) * dilations[i] + 1 - strides[i], -CheckedAdd(pads[i], pads[axes + i]));
    if (node.op != "ConvTranspose" && !pads_itself && strides[i] > 1 && overhang > 1 - strides[i]) {
      // It rounds up for an input that is shorter than its kernel, so it shares no formula with a quotient.
      shape[2 + i] =
          symbols.Scaled(symbols.Add(length, strides[i]), -CheckedAdd(overhang, strides[i]), strides[i]);
    } else if (node.op != "ConvTranspose") {
      shape[2 + i] = symbols.Scaled(length, pads_itself ? strides[i] - 1 : -overhang, strides[i]);
    } else if (!pads_itself) {
      shape[2 + i] = symbols.Scaled(symbols.Mul(length, strides[i]), CheckedAdd(overhang, extra[i]), 1);
    }
  }
  return shape;
}

// The last `kept` axes take no part.
std::optional<Shape> BroadcastShape(const Node& node, int64_t kept, Symbols& symbols) {
  Shape shape;
  for (const Value* operand : node.inputs()) {
    if (operand->rank() < kept) return std::nullopt;
    if (operand->rank() > std::ssize(shape)) shape.insert(shape.begin(), operand->rank() - shape.size(), 1);
    for (int64_t axis = -operand->rank(); axis < 0; ++axis) {
      Dim& length = shape.end()[axis];
      length = axis < -kept ? symbols.Broadcast(length, operand->dim(axis)) : Dim();
    }
  }
  return shape;
}

Shape ConcatenatedShape(const Node& node, Symbols& symbols) {
  Shape shape(node.input(0)->rank());
  const int64_t axis = node.input(0)->Axis(node.Int("axis", 0));
  shape[axis] = 0;
  for (const Value* part : node.inputs()) shape[axis] = symbols.Add(shape[axis], part->dim(axis));
  return shape;
}

Shape FlattenedShape(const Node& node, Symbols& symbols) {
  const std::span<const Dim> from = node.input(0)->shape();
  int64_t axis = node.Int("axis", 1);
  axis += axis < 0 ? std::ssize(from) : 0;
  return {Product(from.first(axis), symbols), Product(from.subspan(axis), symbols)};
}

}  // namespace

std::optional<Shape> DerivedShape(const Node& node, Symbols& symbols) {
  const auto has_shape = [](const Value* x) { return x && x->type.shape && !x->type.is_sequence; };
  if (!has_shape(node.input(0))) return std::nullopt;
  const std::string& op = node.op;
  if (op == "Conv" || op == "ConvTranspose" || op == "MaxPool" || op == "AveragePool")
    return WindowedShape(node, symbols);
  if (!std::ranges::all_of(node.inputs(), has_shape)) return std::nullopt;
  if (op == "Concat") return ConcatenatedShape(node, symbols);
  if (op == "Flatten") return FlattenedShape(node, symbols);
  if (op == "MatMul") return BroadcastShape(node, 2, symbols);
  return Has(node, Trait::kBroadcasts) ? BroadcastShape(node, 0, symbols) : std::nullopt;
}

}  // namespace p2o
