#include "engine/graph/evaluator.h"

#include <algorithm>

#include "engine/base/checked_math.h"
#include "engine/graph/arithmetic.h"
#include "engine/graph/partial_values.h"
#include "engine/graph/rearrangement.h"

namespace p2o {
namespace {

// Larger tensors are weights, which are never loaded.
constexpr int64_t kMostElements = 1 << 16;
// A fold may make the file larger, as Expand does, only up to this many elements.
constexpr int64_t kMostNewElements = 1 << 12;
// Each result of a Split costs a pass over the operand.
constexpr int64_t kMostVisitedElements = 1 << 22;
// Loading this many costs about as much as one more read.
constexpr int64_t kElementsPerRead = 256;

std::optional<Tensor> Move(const Node& node, size_t result, const Values& moved) {
  const Value* output = node.output(result);
  const std::optional<std::vector<int64_t>> indices = SourceIndices(node, result);
  if (!indices) return std::nullopt;
  const int64_t width = ByteSize(output->dtype());
  std::string bytes;
  // Taking a table apart row by row must not load it for each row.
  if (const Tensor& first = *moved.front()->constant;
      moved.size() == 1 && std::ssize(*indices) * kElementsPerRead < first.size()) {
    for (const int64_t index : *indices) bytes += first.bytes()->ReadString(index * width, width);
  } else {
    std::string all;
    for (const Value* operand : moved) all += operand->constant->Load();
    for (const int64_t index : *indices) bytes.append(all, index * width, width);
  }
  return Tensor(output->dtype(), *output->fixed_shape(), MemoryBytes(std::move(bytes)));
}

std::optional<Tensor> Range(const Node& node) {
  const DType dtype = node.output()->dtype();
  if (!IsInteger(dtype)) return std::nullopt;  // Runtimes accumulate reals in their own ways.
  std::vector<int64_t> values(*node.output()->fixed_size());
  const int64_t first = node.input(0)->constant->Ints().at(0);
  const int64_t step = node.input(2)->constant->Ints().at(0);
  for (size_t i = 0; i < values.size(); ++i) values[i] = i == 0 ? first : values[i - 1] + step;
  return Tensor::FromInts(dtype, {std::ssize(values)}, values);
}

// Position ids are often a running sum of ones.
std::optional<Tensor> CumSum(const Node& node) {
  const Tensor& x = *node.input(0)->constant;
  if (!IsInteger(x.dtype()) || node.Int("exclusive", 0) || node.Int("reverse", 0)) return std::nullopt;
  const int64_t axis = node.input(0)->Axis(node.input(1)->constant->Ints().at(0));
  const int64_t stride = CheckedProduct(std::span(x.shape()).subspan(axis + 1));
  std::vector<int64_t> sums = x.Ints();
  for (int64_t i = 0; i < x.size(); ++i) {
    if (i / stride % x.shape()[axis] > 0 && __builtin_add_overflow(sums[i], sums[i - stride], &sums[i]))
      return std::nullopt;
  }
  return Tensor::FromInts(x.dtype(), x.shape(), sums);
}

Tensor NonZero(const Node& node) {
  const Tensor& x = *node.input(0)->constant;
  const std::vector<double> values = x.Reals();
  std::vector<int64_t> coordinates;
  int64_t stride = x.size();
  for (const int64_t length : x.shape()) {
    stride /= std::max<int64_t>(length, 1);
    for (int64_t i = 0; i < x.size(); ++i) {
      if (values[i] != 0) coordinates.push_back(i / stride % length);
    }
  }
  return Tensor::FromInts(DType::kInt64, *node.output()->fixed_shape(), coordinates);
}

std::optional<Tensor> Compute(const Node& node, size_t result) {
  const std::vector<int64_t> shape = *node.output(result)->fixed_shape();
  const DType dtype = node.output(result)->dtype();
  if (OnlyReshapes(node)) return node.input(0)->constant->Reshaped(shape);
  if (const Values moved = MovedOperands(node); !moved.empty()) return Move(node, result, moved);
  if (node.op == "Range") return Range(node);
  if (node.op == "CumSum") return CumSum(node);
  if (node.op == "NonZero") return NonZero(node);
  if (const auto* value = node.Find<Tensor>("value"); value && node.op == "ConstantOfShape") {
    return Tensor(dtype, shape, RepeatedBytes(value->Load(), ByteSize(dtype, shape)));
  }
  return ComputeElementwise(node);
}

std::optional<Values> FoldConstants(const Node& node, Model& model) {
  int64_t operand_elements = 0;
  for (const Value* input : node.inputs()) {
    if (input && (!input->constant || input->constant->size() > kMostElements)) return std::nullopt;
    operand_elements += input ? input->constant->size() : 0;
  }
  if ((std::ssize(node.outputs()) - 1) * operand_elements > kMostVisitedElements) return std::nullopt;
  std::vector<Tensor> tensors;
  for (size_t i = 0; i < node.outputs().size(); ++i) {
    const int64_t size = node.output(i)->fixed_size().value_or(INT64_MAX);
    // A table that is looked up, such as relative positions, costs a runtime more than a fill does.
    const int64_t allowed =
        node.op == "Gather" ? kMostElements : std::max(operand_elements, kMostNewElements);
    if (size > std::min(allowed, kMostElements)) return std::nullopt;
    std::optional<Tensor> tensor = Compute(node, i);
    // A reshaped tensor takes no memory, but may be one more copy in the file.
    if (!tensor || !model.ReserveMemory(tensor->bytes()->size())) return std::nullopt;
    tensors.push_back(*std::move(tensor));
  }
  // A reshaped weight keeps its name, so that people can still find it.
  const std::string name = OnlyReshapes(node) ? node.input(0)->name : "";
  Values constants;
  for (Tensor& tensor : tensors) constants.push_back(model.Constant(std::move(tensor), name));
  return constants;
}

}  // namespace

std::optional<Values> Evaluate(Node& node, Model& model) {
  if (!node.domain.empty() || !node.bodies.empty() || node.inputs().empty()) return std::nullopt;
  if (std::optional<Values> constants = FoldConstants(node, model)) return constants;
  Values constants;
  for (size_t i = 0; i < node.outputs().size(); ++i) {
    Value* output = node.output(i);
    std::optional<std::vector<Dim>> elements = PartialElements(node, i, model.symbols());
    if (!elements) continue;
    if (const auto numbers = AsNumbers(*elements)) {
      constants.push_back(
          model.Constant(Tensor::FromInts(output->dtype(), *output->fixed_shape(), *numbers)));
    }
    if (output->dtype() != DType::kBool) output->elements = std::move(elements);
  }
  if (constants.size() < node.outputs().size()) return std::nullopt;
  return constants;
}

}  // namespace p2o
