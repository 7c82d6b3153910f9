#include <array>

#include "engine/paddle/legacy/rows.h"

namespace p2o::paddle {
namespace {

// Paddle 3.3 scales lengths in double precision, and samples some lone outputs elsewhere.
void Interpolation(Operation& operation, Release writer) {
  operation.Set("is_before_paddle_3_3", int64_t{writer < kPaddle33});
}

// The first interpolations used a scale only to find the size, and then sampled by the ratio of the sizes.
void FirstInterpolation(Operation& operation, Release writer) {
  Interpolation(operation, writer);
  if (writer < kPaddle30Beta) operation.Set("scale_sets_size_only", int64_t{1});
}

// Paddle 3 has another operator for oneDNN's bias, and this one ignores it.
void TransposedConv(Operation& operation, Release writer) {
  if (writer >= kPaddle30Beta)
    std::erase_if(operation.inputs, [](const Port& port) { return port.name == "bias"; });
}

void GridSampler(Operation& operation, Release writer) {
  if (writer < kPaddle32) operation.Set("rounds_ties_away", int64_t{1});
}

// Paddle's Python saves all the attributes of a plain pool, and the kernel has none of these.
void PoolWithIndex(Operation& operation) {
  for (const char* name : {"data_format", "exclusive", "padding_algorithm", "pooling_type"})
    operation.Take(name);
}

void Pool(Operation& operation, Release writer) {
  if (IsPaddle1(writer)) operation.Set("counts_whole_window", int64_t{1});
}

void WithoutCeilMode(Operation& operation, Release writer) {
  if (writer < kPaddle30Beta) operation.Take("ceil_mode");
}

constexpr std::string_view kBatchNormResults = "Y MeanOut VarianceOut SavedMean SavedVariance";
constexpr std::string_view kInterpolation = "Scale:scale_tensor data_layout:data_format";
// A batch norm lists its stored statistics as outputs, though at inference it leaves them as they are.
void KeepStatistics(Operation& operation) {
  for (Port& port : operation.outputs) {
    if (port.name == "MeanOut" || port.name == "VarianceOut") port.variables.clear();
  }
}

constexpr std::string_view kLayout = "data_layout:data_format";
constexpr std::string_view kPool = "ksize:kernel_size";

constexpr auto kRows = std::to_array<LegacyRow>({
    {"affine_channel", "", kLayout},
    {"affine_grid", "", "Theta:input"},
    {"batch_norm", "", kLayout, kBatchNormResults, KeepStatistics},
    {"bicubic_interp", "", kInterpolation, "", nullptr, FirstInterpolation},
    {"bicubic_interp_v2", "bicubic_interp", kInterpolation, "", nullptr, Interpolation},
    {"bilinear_interp", "", kInterpolation, "", nullptr, FirstInterpolation},
    {"bilinear_interp_v2", "bilinear_interp", kInterpolation, "", nullptr, Interpolation},
    {"channel_shuffle"},
    {"conv2d"},
    {"conv2d_transpose", "", "Input:x", "", nullptr, TransposedConv},
    {"conv3d"},
    {"conv3d_transpose", "", "Input:x"},
    {"data_norm", "legacy.data_norm", "", "Y Means Scales"},
    {"depthwise_conv2d"},
    {"depthwise_conv2d_transpose", "", "Input:x"},
    {"fold"},
    {"fractional_max_pool2d", "", "", "out mask"},
    {"fractional_max_pool3d", "", "", "out mask"},
    {"grid_sampler", "grid_sample", "", "", nullptr, GridSampler},
    {"group_norm", "", kLayout, "Y Mean Variance"},
    {"im2sequence"},
    {"instance_norm", "", "", "Y SavedMean SavedVariance"},
    {"label_smooth", "", "X:label"},
    {"layer_norm", "", "", "Y Mean Variance"},
    {"linear_interp", "", kInterpolation, "", nullptr, FirstInterpolation},
    {"linear_interp_v2", "linear_interp", kInterpolation, "", nullptr, Interpolation},
    {"lp_pool2d", "", "KernelSizeTensor:kernel_size KernelSizeTensorList:kernel_size"},
    {"lrn"},
    {"max_pool2d_with_index", "", kPool, "", PoolWithIndex, WithoutCeilMode},
    {"max_pool3d_with_index", "", kPool, "", PoolWithIndex, WithoutCeilMode},
    {"nearest_interp", "", kInterpolation, "", nullptr, FirstInterpolation},
    {"nearest_interp_v2", "nearest_interp", kInterpolation, "", nullptr, Interpolation},
    {"pixel_shuffle"},
    {"pixel_unshuffle"},
    {"pool2d", "", kPool, "", nullptr, Pool},
    {"pool3d", "", kPool, "", nullptr, Pool},
    {"shuffle_channel"},
    {"space_to_depth", "legacy.space_to_depth"},
    {"spectral_norm"},
    {"sync_batch_norm", "", kLayout, kBatchNormResults, KeepStatistics},
    {"trilinear_interp", "", kInterpolation, "", nullptr, FirstInterpolation},
    {"trilinear_interp_v2", "trilinear_interp", kInterpolation, "", nullptr, Interpolation},
    {"unfold"},
    {"unpool"},
    {"unpool3d"},
});

}  // namespace

LegacyRows NetworkRows() { return kRows; }

}  // namespace p2o::paddle
