#include <array>

#include "engine/paddle/legacy/rows.h"

namespace p2o::paddle {
namespace {

// Paddle 2 and 3 name the result differently. In PIR the caches come before it.
void MultiTransformer(Operation& operation) {
  std::erase_if(operation.outputs, [](const Port& port) { return port.name != "Out" && port.name != "out"; });
  operation.outputs.insert(operation.outputs.begin(), Port{"cache_kv_outs"});
}

// Later releases give "llm.int8" float32 scales, though they declare the operand's type.
void HalfScales(Operation& operation, Release writer) {
  if (writer < kPaddle30Beta) operation.Set("has_half_scales", int64_t{1});
}

constexpr std::string_view kDispatchResults = "y combine_weights scatter_index expert_offset expert_id";
constexpr std::string_view kRmsResults = "out residual_out inv_var";

constexpr auto kRows = std::to_array<LegacyRow>({
    // Attention.
    {"blha_get_max_len", "", "", "max_enc_len_this_time max_dec_len_this_time"},
    {"flash_attn", "", "", "out"},
    {"flash_attn_qkvpacked", "", "", "out"},
    {"flash_attn_unpadded", "", "", "out"},
    {"flash_attn_varlen_qkvpacked", "", "", "out"},
    {"masked_multihead_attention", "", "", "out cache_kv_out"},
    {"memory_efficient_attention", "", "MaxSeqlenQTensor:max_seqlen_q MaxSeqlenKTensor:max_seqlen_k",
     "output"},
    {"sparse_attention"},
    {"variable_length_memory_efficient_attention"},
    // Fused layers.
    {"fused_attention", "",
     "QKVW:qkv_weight QKVBias:qkv_bias OutLinearW:out_linear_weight Ln2Scale:ln_scale_2 Ln2Bias:ln_bias_2 "
     "attn_dropout_is_test:is_test dropout_is_test:is_test",
     "LnMean LnVariance LnOut QKVOut QKVBiasOut TransposeOut2 QKOut QKTVOut SoftmaxOut AttnDropoutMaskOut "
     "AttnDropoutOut SrcMaskOut FMHAOut OutLinearOut DropoutMaskOut Ln2Mean Ln2Variance "
     "BiasDropoutResidualOut "
     "CacheKVOut Y"},
    {"fused_bias_act"},
    {"fused_bias_dropout_residual_layer_norm", "", "", "Y"},
    {"fused_bias_residual_layernorm", "", "", "out residual_out mean variance"},
    {"fused_dropout_add", "", "PTensor:p", "out"},
    {"fused_feedforward", "",
     "Linear1Weight:linear1_weight Linear1Bias:linear1_bias Linear2Weight:linear2_weight "
     "Linear2Bias:linear2_bias Ln1Scale:ln1_scale Ln1Bias:ln1_bias Ln2Scale:ln2_scale Ln2Bias:ln2_bias "
     "Dropout1Seed:dropout1_seed Dropout2Seed:dropout2_seed dropout1_rate:dropout1_prob "
     "dropout2_rate:dropout2_prob dropout1_is_test:is_test dropout2_is_test:is_test"},
    {"fused_gemm_epilogue"},
    {"fused_multi_transformer", "",
     "LnScale:ln_scales LnBias:ln_biases QKVW:qkv_weights QKVBias:qkv_biases CacheKV:cache_kvs "
     "RotaryPosEmb:rotary_tensor OutLinearW:out_linear_weights OutLinearBias:out_linear_biases "
     "FFNLnScale:ffn_ln_scales FFNLnBias:ffn_ln_biases FFN1Weight:ffn1_weights FFN1Bias:ffn1_biases "
     "FFN2Weight:ffn2_weights FFN2Bias:ffn2_biases",
     "", MultiTransformer},
    {"fused_rms_norm_ext", "", "", "y invvar"},
    {"fused_rms_norm_quant", "", "", kRmsResults},
    {"fused_rotary_position_embedding", "", "", "out_q out_k out_v"},
    {"rms_norm", "fused_rms_norm_quant", "", kRmsResults},
    // Experts.
    {"build_src_rank_and_local_expert_id", "", "", "vector local_expert_id"},
    {"expand_modality_expert_id"},
    {"moe_combine"},
    {"moe_gate_dispatch", "", "", kDispatchResults},
    {"moe_gate_dispatch_permute", "", "", kDispatchResults},
    // Quantized weights.
    {"apply_per_channel_scale"},
    {"llm_int8_linear"},
    {"weight_dequantize"},
    {"weight_only_linear"},
    {"weight_quantize", "", "", "out scale", nullptr, HalfScales},
    // Decoding.
    {"top_p_sampling", "", "", "out ids topk_scores topk_ids"},
});

}  // namespace

LegacyRows LanguageRows() { return kRows; }

}  // namespace p2o::paddle
