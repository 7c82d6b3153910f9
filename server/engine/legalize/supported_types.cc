#include "engine/legalize/supported_types.h"

#include <algorithm>
#include <array>

#include "engine/graph/schema.h"

namespace p2o {
namespace {

using enum DType;

// The types of its first operand for which ONNX Runtime's CPU provider has a kernel, where that is fewer than
// ONNX allows: f float32, d float64, l int64, i int32, c int8, u uint8, b bool. It computes any float16 in
// float32.
struct Kernels {
  std::string_view ops;
  std::string_view types;
  int until_opset = INT32_MAX;
};

constexpr auto kKernels = std::to_array<Kernels>({
    {" Acos Acosh Asin Asinh Atan Atanh AveragePool Col2Im Conv ConvTranspose Cos Cosh Det Elu Erf Gelu GRU "
     "GlobalAveragePool GlobalMaxPool HardSigmoid HardSwish Hardmax InstanceNormalization LRN LSTM LeakyRelu "
     "LpPool MaxUnpool Mean Mish PRelu RNN Selu Sinh Softplus Softsign Tan ThresholdedRelu ",
     "f"},
    {" MaxRoiPool ", "f"},
    {" Clip ", "f", 11},
    {" GridSample ", "f", 19},
    {" Max Min MaxPool ", "f", 7},
    {" DepthToSpace Gemm GridSample SpaceToDepth ", "fd"},
    {" Einsum OneHot Pow TopK ", "fdli"},
    {" ArgMax ArgMin Clip Max Min ", "fdlicu"},
    {" NonZero ", "fliub"},
    {" Pad ", "fdlicu"},
    {" Relu ", "fdic"},
    {" Resize ", "ficu"},
    {" Trilu ", "fdlb"},
    {" Unique ", "fdlc"},
    {" Where ", "fdliu"},
});

char Letter(DType dtype) {
  constexpr std::array kTypes = {kFloat32, kFloat64, kInt64, kInt32, kInt8, kUint8, kBool, kFloat16};
  return "fdlicubf-"[std::ranges::find(kTypes, dtype) - kTypes.begin()];
}

bool RuntimeHas(const Node& node, size_t slot, DType dtype, int opset) {
  if (dtype == kBfloat16) return node.op == "Cast" || node.op == "Identity" || node.op == "Shape";
  // Only the data is restricted: the first operand, the one after a condition, or a grid.
  if (slot != (node.op == "Where" ? 1 : 0) && node.op != "GridSample" && node.op != "Pow") return true;
  const std::string word = " " + node.op + " ";
  const auto* row = std::ranges::find_if(kKernels, [&](const Kernels& kernels) {
    return opset <= kernels.until_opset && kernels.ops.contains(word);
  });
  return row == kKernels.end() || row->types.contains(Letter(dtype));
}

// The type itself, then those that hold each of its values.
std::vector<DType> Candidates(DType dtype) {
  if (dtype == kFloat32 || dtype == kFloat64 || dtype == kInt64) return {dtype};
  if (dtype == kInt32) return {dtype, kInt64, kFloat64};
  if (IsFloat(dtype)) return {dtype, kFloat32};
  return {dtype, kInt32, kInt64, kFloat32};
}

DType Choose(const Node& node, size_t slot, const std::vector<DType>& allowed, Builder& b, int opset) {
  const DType dtype = node.input(slot)->dtype();
  for (const DType candidate : Candidates(dtype)) {
    // Arithmetic in reals is not that of integers.
    if (IsFloat(candidate) && !IsFloat(dtype) && (node.op == "Div" || node.op == "Pow")) continue;
    if (std::ranges::contains(allowed, candidate) && RuntimeHas(node, slot, candidate, opset))
      return candidate;
  }
  if (dtype == kFloat64 && !RuntimeHas(node, slot, dtype, kDialectOpset)) {
    b.model().Warn(node.origin, "PRECISION_REDUCED",
                   Format("{} is computed in float32, as ONNX Runtime has no float64 kernel for it", node.op),
                   "Expect float32's rounding errors in its results.");
    return kFloat32;
  }
  throw Unsupported(Format("ONNX's {} does not take {} there", node.op, Name(dtype)));
}

}  // namespace

Values InSupportedTypes(const Node& node, Builder& b, int opset) {
  const auto is_plain = [](const Value* input) { return !input || input->dtype() == kFloat32; };
  if (!node.domain.empty() || std::ranges::all_of(node.inputs(), is_plain)) return {};
  const std::vector<TypeGroup> target_groups = TypeGroups(node, opset);
  Values inputs = node.inputs();
  // The dialect says which operands go together, because the opset may hold some of them as attributes.
  for (const TypeGroup& group : TypeGroups(node, kDialectOpset)) {
    if (group.inputs.empty()) continue;
    const size_t first = group.inputs.front();
    const auto target = std::ranges::find_if(
        target_groups, [&](const TypeGroup& other) { return std::ranges::contains(other.inputs, first); });
    if (target == target_groups.end()) continue;
    const DType dtype = Choose(node, first, target->allowed, b, opset);
    if (node.op == "Cast" && dtype != node.input(0)->dtype())
      throw Unsupported(Format("ONNX has no {} there", Name(node.input(0)->dtype())));
    for (const size_t slot : group.inputs) inputs[slot] = b.Cast(inputs[slot], dtype);
  }
  if (inputs == node.inputs()) return {};
  Values results = b.EmitMany(node.op, inputs, node.attributes, node.outputs().size());
  for (size_t i = 0; i < results.size(); ++i) results[i] = b.Cast(results[i], node.output(i)->dtype());
  return results;
}

}  // namespace p2o
