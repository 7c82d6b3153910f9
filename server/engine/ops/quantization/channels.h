#pragma once

// Works through a weight a piece at a time, as float32, knowing each element's channel.

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <stop_token>
#include <vector>

#include "engine/graph/tensor.h"

namespace p2o {

// `channels` holds each value's index along the axis, or 0 if there is no axis.
using ChannelFunction = std::function<void(std::span<float> values, std::span<const size_t> channels)>;

void ScanChannels(const Tensor& tensor, std::optional<int64_t> axis, const std::stop_token& stop,
                  const ChannelFunction& visit);

// A lazy tensor of what `change` leaves in the values. `dtype` is float32, or an 8-bit type that holds them.
Tensor MapChannels(const Tensor& tensor, std::optional<int64_t> axis, DType dtype, ChannelFunction change);

// The largest magnitude in each channel.
std::vector<double> ChannelRanges(const Tensor& tensor, std::optional<int64_t> axis,
                                  const std::stop_token& stop);

}  // namespace p2o
