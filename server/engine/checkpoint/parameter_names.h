#pragma once

// The names that Paddle gives to tensors that a network's code leaves unnamed. Their numbers count what the
// process has built so far.

#include <string_view>

namespace p2o::checkpoint {

// Takes off a final "_" and number, if there is one.
std::string_view WithoutNumber(std::string_view name);

// A copy of a layer has names such as linear_0.w_0_deepcopy_144.
std::string_view WithoutCopyMarks(std::string_view name);

// Such as linear_0.w_0 or batch_norm_2.b_0.
bool IsLayerParameter(std::string_view name);

// Such as eager_tmp_3: a constant or a buffer. Only a persistable buffer is also in a state dict.
bool IsCodeTensor(std::string_view name);

}  // namespace p2o::checkpoint
