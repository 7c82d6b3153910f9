#include "engine/paddle/compiled_graphs.h"

#include <algorithm>
#include <array>

namespace p2o::paddle {
namespace {

struct Sign {
  std::string_view type;
  std::string_view target;
};

constexpr std::string_view kNarrowOneDnn = "oneDNN's int8 or bfloat16 kernels";

// An operator that is kept as a custom node has another type.
constexpr auto kSigns = std::to_array<Sign>({
    {"unknown.dequantize", kNarrowOneDnn},
    {"unknown.lite_engine", "Paddle-Lite"},
    {"unknown.openvino_engine", "Paddle Inference's OpenVINO engine"},
    {"unknown.quantize", kNarrowOneDnn},
    {"unknown.requantize", kNarrowOneDnn},
    {"unknown.tensorrt_engine", "Paddle Inference's TensorRT engine"},
});

}  // namespace

Error CompiledFor(std::string_view target) {
  return {Reason::kUnsupportedVersion,
          Format("the graph was optimized for {}, and runs nowhere else", target),
          "Convert the original: the files that paddle.jit.save or save_inference_model wrote."};
}

void RequireNotCompiled(const Block& block) {
  for (const Operation& operation : block.operations) {
    if (operation.FindAttribute("__@kernel_type_attr@__")) throw CompiledFor("Paddle-Lite");
    if (const auto* sign = std::ranges::find(kSigns, operation.type, &Sign::type); sign != kSigns.end())
      throw CompiledFor(sign->target);
    std::ranges::for_each(operation.blocks, RequireNotCompiled);
  }
}

}  // namespace p2o::paddle
