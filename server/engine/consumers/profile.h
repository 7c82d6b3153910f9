#pragma once

#include <compare>
#include <cstdint>
#include <string>

#include "engine/graph/opsets.h"

namespace p2o {

enum class Backend : uint8_t { kOnnxRuntime, kTensorRt, kRknn, kOthers };

// What Paddle's quantization becomes. docs/quantization.md compares them.
enum class QuantizationForm : uint8_t {
  kExact,       // Q/DQ just where Paddle has them.
  kFused,       // The pairs that ONNX Runtime turns into integer kernels.
  kTensorRt,    // Plain int8 pairs on the inputs of layers.
  kRknn,        // int8 pairs on every tensor.
  kRangesOnly,  // A float graph, whose values carry their ranges.
};

struct TensorRtVersion {
  int major = 8;
  int minor = 6;
  int patch = 0;

  auto operator<=>(const TensorRtVersion&) const = default;
};

// The consumer that a model is written for.
struct Target {
  Backend backend = Backend::kOnnxRuntime;
  QuantizationForm form = QuantizationForm::kExact;
  TensorRtVersion tensorrt;

  int min_opset() const;
  int max_opset() const;
  // For messages, such as "TensorRT 8.6".
  std::string name() const;
};

}  // namespace p2o
