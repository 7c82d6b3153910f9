#include <array>

#include "engine/paddle/legacy/rows.h"

namespace p2o::paddle {
namespace {

// The first interpolations use a scale only to find the size, and then sample by the ratio of the sizes.
void FirstInterpolation(Operation& operation) { operation.Set("scale_sets_size_only", int64_t{1}); }

void GridSampler(Operation& operation) { operation.Set("rounds_ties_away", int64_t{1}); }

constexpr std::string_view kInterpolation = "Scale:scale_tensor data_layout:data_format";

constexpr auto kRows = std::to_array<LegacyRow>({
    {"affine_channel", "", "data_layout:data_format"},
    {"affine_grid", "", "Theta:input"},
    {"batch_norm", "", "data_layout:data_format", "Y MeanOut VarianceOut SavedMean SavedVariance"},
    {"bilinear_interp", "", kInterpolation, "", FirstInterpolation},
    {"bilinear_interp_v2", "bilinear_interp", kInterpolation},
    {"conv2d"},
    {"conv2d_transpose", "", "Input:x"},
    {"depthwise_conv2d"},
    {"grid_sampler", "grid_sample", "", "", GridSampler},
    {"layer_norm", "", "", "Y Mean Variance"},
    {"nearest_interp", "", kInterpolation, "", FirstInterpolation},
    {"nearest_interp_v2", "nearest_interp", kInterpolation},
    {"pool2d", "", "ksize:kernel_size"},
});

}  // namespace

LegacyRows NetworkRows() { return kRows; }

}  // namespace p2o::paddle
