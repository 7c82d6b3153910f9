#pragma once

// Arithmetic on float32 weights that is done piece by piece, as the result's bytes are read.

#include <cstdint>
#include <optional>
#include <span>
#include <stop_token>
#include <vector>

#include "engine/graph/tensor.h"

namespace p2o {

// Multiplies each element by the factor of its index on `axis`. One factor serves every index.
Tensor LazyScaled(const Tensor& tensor, int64_t axis, std::span<const double> factors);

// The sum of two convolution filters [M, C, ...], with the smaller one's kernels placed at `offsets` in the
// larger one's. Unset if so many have been added already that reading would be slow.
std::optional<Tensor> LazyFilterSum(const Tensor& large, const Tensor& small,
                                    const std::vector<int64_t>& offsets);

// The filter of a pointwise convolution that multiplies each channel by its factor.
Tensor LazyDiagonalFilter(std::span<const double> factors, int64_t groups, int64_t rank);

// What each output channel of a convolution with this filter gives for an input whose channels are constant.
// It reads the whole filter, one output channel at a time.
std::vector<double> ResponseToConstants(const Tensor& filter, int64_t groups, std::span<const double> levels,
                                        const std::stop_token& stop);

}  // namespace p2o
