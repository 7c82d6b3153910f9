#pragma once

// Works through a weight a piece at a time, as float32, knowing each element's channel.

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <stop_token>
#include <vector>

#include "engine/graph/tensor.h"

namespace p2o {

// Which index along the axis each value of a piece has. Without an axis, all are in channel 0.
class Channels {
 public:
  // The piece is `size` elements from the tensor's element `first`.
  Channels(const Tensor& tensor, std::optional<int64_t> axis, int64_t first, int64_t size);

  // Calls `visit(channel, start, length)` for each run of values in one channel.
  template <typename Visit>
  void ForEachRun(const Visit& visit) const {
    int64_t channel = first_ / run_ % count_;
    for (int64_t start = 0, end = run_ - first_ % run_; start < size_; start = end, end += run_) {
      visit(channel, start, std::min(end, size_) - start);
      channel = channel + 1 == count_ ? 0 : channel + 1;
    }
  }
  // For each value, its channel's number.
  std::vector<float> Spread(std::span<const float> numbers) const;

 private:
  int64_t first_;
  int64_t size_;
  int64_t count_;
  int64_t run_;
};

using ChannelFunction = std::function<void(std::span<float> values, const Channels& channels)>;

void ScanChannels(const Tensor& tensor, std::optional<int64_t> axis, const std::stop_token& stop,
                  const ChannelFunction& visit);

// A lazy tensor of what `change` leaves in the values. `dtype` is float32, or an 8-bit type that holds them.
Tensor MapChannels(const Tensor& tensor, std::optional<int64_t> axis, DType dtype, ChannelFunction change);

// The largest magnitude in each channel.
std::vector<double> ChannelRanges(const Tensor& tensor, std::optional<int64_t> axis,
                                  const std::stop_token& stop);

}  // namespace p2o
