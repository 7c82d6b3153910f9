#include "engine/consumers/onnxruntime_kernels.h"

#include <algorithm>

#include "engine/consumers/quirk.h"

namespace p2o {
namespace {

using enum DType;

struct Kernels {
  std::vector<std::string_view> ops;
  std::vector<DType> types;
  Between<int> opsets = Since(0);
};

// The types of the data, where they are fewer than ONNX allows. The first row that fits counts. A kernel
// counts only if every version from 1.17 on that reads the opset has it.
const std::vector<Kernels>& FewerKernels() {
  static const std::vector<Kernels> kRows = {
      {{"Acos",
        "Acosh",
        "Asin",
        "Asinh",
        "Atan",
        "Atanh",
        "AveragePool",
        "Col2Im",
        "Conv",
        "ConvTranspose",
        "Cos",
        "Cosh",
        "Det",
        "Elu",
        "Erf",
        "Gelu",
        "GRU",
        "GlobalAveragePool",
        "GlobalMaxPool",
        "HardSigmoid",
        "HardSwish",
        "Hardmax",
        "InstanceNormalization",
        "LRN",
        "LSTM",
        "LeakyRelu",
        "LpPool",
        "MaxRoiPool",
        "MaxUnpool",
        "Mean",
        "Mish",
        "PRelu",
        "RNN",
        "Selu",
        "Sinh",
        "Softplus",
        "Softsign",
        "Tan",
        "ThresholdedRelu"},
       {kFloat32}},
      {{"Clip"}, {kFloat32}, Before(12)},
      {{"GridSample"}, {kFloat32}, Before(20)},
      {{"Max", "Min", "MaxPool"}, {kFloat32}, Before(8)},
      // 1.20 is the last without narrow integers here, and 1.23 for the extremes.
      {{"Add", "Div", "Greater", "GreaterOrEqual", "Less", "LessOrEqual", "Mul", "Sub"},
       {kFloat32, kFloat64, kInt64, kInt32},
       Before(22)},
      {{"Equal"}, {kFloat32, kFloat64, kInt64, kInt32, kBool}, Before(22)},
      {{"Neg"}, {kFloat32, kFloat64, kInt64, kInt32, kInt8}, Before(22)},
      {{"Max", "Min"}, {kFloat32, kFloat64, kInt64, kInt32}, Before(24)},
      // Up to 1.19. Its profile has cures for the wide types, which that lacks too.
      {{"ArgMin"}, {kFloat32, kFloat64, kInt64, kInt32}, Before(22)},
      // Up to 1.18.
      {{"Trilu"}, {kFloat32, kFloat64, kInt64}, Before(22)},
      {{"DepthToSpace", "Gemm", "GridSample", "SpaceToDepth"}, {kFloat32, kFloat64}},
      {{"Einsum", "OneHot", "Pow", "TopK"}, {kFloat32, kFloat64, kInt64, kInt32}},
      {{"ArgMax", "ArgMin", "Clip", "Max", "Min", "Pad"},
       {kFloat32, kFloat64, kInt64, kInt32, kInt8, kUint8}},
      {{"NonZero"}, {kFloat32, kInt64, kInt32, kUint8, kBool}},
      {{"Relu"}, {kFloat32, kFloat64, kInt32, kInt8}},
      {{"Resize"}, {kFloat32, kInt32, kInt8, kUint8}},
      {{"Trilu"}, {kFloat32, kFloat64, kInt64, kBool}},
      {{"Unique"}, {kFloat32, kFloat64, kInt64, kInt8}},
      {{"Where"}, {kFloat32, kFloat64, kInt64, kInt32, kUint8}},
  };
  return kRows;
}

}  // namespace

bool OnnxRuntimeHasKernel(const Node& node, size_t slot, DType dtype, int opset) {
  if (dtype == kBfloat16) return node.op == "Cast" || node.op == "Identity" || node.op == "Shape";
  // Only the data is restricted: the first operand, the one after a condition, or a grid.
  if (slot != (node.op == "Where" ? 1 : 0) && node.op != "GridSample" && node.op != "Pow") return true;
  if (dtype == kFloat16) return true;  // It computes any float16 in float32.
  const auto row = std::ranges::find_if(FewerKernels(), [&](const Kernels& kernels) {
    return kernels.opsets.Has(opset) && std::ranges::contains(kernels.ops, node.op);
  });
  return row == FewerKernels().end() || std::ranges::contains(row->types, dtype);
}

}  // namespace p2o
