#include "engine/consumers/profile.h"

#include <algorithm>
#include <array>
#include <utility>

#include "engine/base/error.h"

namespace p2o {

int Target::min_opset() const {
  if (backend == Backend::kRknn) return 12;
  return backend == Backend::kTensorRt && tensorrt.major >= 10 ? 9 : kMinOpset;
}

int Target::max_opset() const {
  // The first version that is documented to read each opset.
  constexpr auto kTensorRt = std::to_array<std::pair<TensorRtVersion, int>>(
      {{{10, 15}, 24}, {{10, 0}, 20}, {{9, 0}, 19}, {{8, 4}, 17}, {{0, 0}, 13}});
  if (backend == Backend::kTensorRt)
    return std::ranges::find_if(kTensorRt, [&](const auto& row) { return tensorrt >= row.first; })->second;
  return backend == Backend::kRknn ? 19 : kMaxOpset;
}

std::string Target::name() const {
  if (backend == Backend::kTensorRt) return Format("TensorRT {}.{}", tensorrt.major, tensorrt.minor);
  if (backend == Backend::kRknn) return "RKNN Toolkit2";
  return backend == Backend::kOnnxRuntime ? "ONNX Runtime" : "p2o";
}

}  // namespace p2o
