#pragma once

// The operators of language models. Nearly all have a kernel only for GPUs.

#include "engine/ops/lowering.h"

namespace p2o {

// One file each.
Lowerings CachedAttentionLowerings();
Lowerings EfficientAttentionLowerings();
Lowerings ExpertLowerings();
Lowerings FlashAttentionLowerings();
Lowerings Float8Lowerings();
Lowerings FusedGradientLowerings();
Lowerings FusedLayerLowerings();
Lowerings FusedNormLowerings();
Lowerings RotaryEmbeddingLowerings();
Lowerings TopPSamplingLowerings();
Lowerings TransformerBlockLowerings();
Lowerings WeightOnlyLowerings();

inline constexpr auto kLanguageFamilies = std::to_array<Family>({
    CachedAttentionLowerings,
    EfficientAttentionLowerings,
    ExpertLowerings,
    FlashAttentionLowerings,
    Float8Lowerings,
    FusedGradientLowerings,
    FusedLayerLowerings,
    FusedNormLowerings,
    RotaryEmbeddingLowerings,
    TopPSamplingLowerings,
    TransformerBlockLowerings,
    WeightOnlyLowerings,
});

}  // namespace p2o
