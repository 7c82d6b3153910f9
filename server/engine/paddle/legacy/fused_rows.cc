// The operators that only Paddle Inference's passes write.

#include <algorithm>
#include <array>

#include "engine/paddle/legacy/rows.h"

namespace p2o::paddle {
namespace {

void OnlyInOneDnn(Operation& operation) { operation.Set("use_mkldnn", int64_t{1}); }

// A pass leaves the attributes of the first `matmul` beside the ones that the kernel reads.
void FusedMatmul(Operation& operation) {
  for (const char* name : {"alpha", "head_number", "transpose_X", "transpose_Y"}) operation.Take(name);
  OnlyInOneDnn(operation);
}

constexpr auto kRows = std::to_array<LegacyRow>({
    {"conv2d_transpose_bias", "conv2d_transpose", "Input:x", "", OnlyInOneDnn},
    {"fused_conv2d", "legacy.fused_conv"},
    {"fused_conv3d", "legacy.fused_conv"},
    {"fused_elementwise_add", "legacy.fused_add"},
    {"fused_elementwise_div", "legacy.fused_divide"},
    {"fused_elementwise_mul", "legacy.fused_multiply"},
    {"fused_elementwise_sub", "legacy.fused_subtract"},
    {"fused_matmul", "legacy.fused_matmul", "trans_x:transpose_x trans_y:transpose_y matmul_alpha:factor", "",
     FusedMatmul},
    {"fused_softplus", "legacy.fused_softplus"},
    {"fused_transpose", "legacy.fused_transpose", "axis:perm"},
    {"fusion_gru", "", "", "ReorderedH0 XX BatchedInput BatchedOut Hidden"},
    {"fusion_lstm", "", "", "Hidden Cell"},
    {"fusion_repeated_fc_relu", "", "", "ReluOut Out"},
    {"fusion_seqconv_eltadd_relu", "",
     "contextLength:context_length contextStart:context_start contextStride:context_stride"},
    {"fusion_seqexpand_concat_fc", "legacy.fusion_seqexpand_concat_fc", "FCWeight:weight FCBias:bias"},
    {"fusion_seqpool_concat", "legacy.fusion_seqpool_concat"},
    {"fusion_seqpool_cvm_concat", "legacy.fusion_seqpool_cvm_concat"},
    {"fusion_squared_mat_sub", "", "", "SquaredX SquaredY SquaredXY Out"},
    {"self_dp_attention"},
});

}  // namespace

LegacyRows FusedRows() { return kRows; }

// Up to Paddle 2.4 the plain operators held the fused attributes. oneDNN's softplus differs in any case.
void ChooseFusedKernel(Operation& operation) {
  constexpr auto kTypes =
      std::to_array<std::string_view>({"add", "divide", "multiply", "softplus", "subtract", "transpose"});
  if (!std::ranges::contains(kTypes, operation.type)) return;
  const auto asks_for_onednn = [](const Attribute& attribute) {
    return (attribute.name == "use_mkldnn" || attribute.name == "use_onednn") &&
           attribute.value == AttributeValue(int64_t{1});
  };
  const auto fuses = [](const Attribute& attribute) {
    return attribute.name.starts_with("fuse") && !attribute.is_default;
  };
  if (std::ranges::any_of(operation.attributes, asks_for_onednn) &&
      (operation.type == "softplus" || std::ranges::any_of(operation.attributes, fuses)))
    operation.type = "legacy.fused_" + operation.type;
}

}  // namespace p2o::paddle
