#include "engine/ops/quantization/channels.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "engine/base/cancellation.h"
#include "engine/base/checked_math.h"
#include "engine/base/derived_source.h"
#include "engine/ops/quantization/int8_kernels.h"

namespace p2o {
namespace {

constexpr int64_t kPieceElements = 1 << 14;

std::vector<float> Load(const Tensor& tensor, int64_t first, int64_t count) {
  const int64_t width = ByteSize(tensor.dtype());
  if (tensor.dtype() != DType::kFloat32) {
    const std::vector<double> reals =
        Tensor(tensor.dtype(), {count}, SubBytes(tensor.bytes(), first * width, count * width)).Reals();
    return {reals.begin(), reals.end()};
  }
  std::vector<float> values(count);
  tensor.bytes()->Read(first * width, std::as_writable_bytes(std::span(values)));
  return values;
}

// Gives `apply` the piece that starts at `first` and stops at `end` or before, and returns what it left.
std::vector<float> OnPiece(const Tensor& tensor, std::optional<int64_t> axis, int64_t first, int64_t end,
                           const ChannelFunction& apply) {
  std::vector<float> values = Load(tensor, first, std::min(kPieceElements, end - first));
  apply(values, Channels(tensor, axis, first, std::ssize(values)));
  return values;
}

class MappedBytes final : public DerivedSource {
 public:
  MappedBytes(Tensor source, std::optional<int64_t> axis, DType dtype, ChannelFunction change)
      : DerivedSource(DepthOf(*source.bytes())),
        source_(std::move(source)),
        axis_(axis),
        width_(ByteSize(dtype)),
        change_(std::move(change)) {}

  int64_t size() const override { return source_.size() * width_; }

 private:
  void ReadInRange(int64_t offset, std::span<std::byte> out) const override {
    const int64_t end = (offset + std::ssize(out) + width_ - 1) / width_;
    while (!out.empty()) {
      const std::vector<float> values = OnPiece(source_, axis_, offset / width_, end, change_);
      // A read may start or stop inside a float.
      const auto reals = std::as_bytes(std::span(values)).subspan(offset % width_);
      const size_t length = width_ == 1 ? values.size() : std::min(reals.size(), out.size());
      if (width_ == 1) {
        PackBytes(values, out);
      } else {
        std::memcpy(out.data(), reals.data(), length);
      }
      offset += static_cast<int64_t>(length);
      out = out.subspan(length);
    }
  }

  Tensor source_;
  std::optional<int64_t> axis_;
  int64_t width_;
  ChannelFunction change_;
};

}  // namespace

Channels::Channels(const Tensor& tensor, std::optional<int64_t> axis, int64_t first, int64_t size)
    : first_(first),
      size_(size),
      count_(axis ? tensor.shape().at(*axis) : 1),
      run_(axis ? CheckedProduct(std::span(tensor.shape()).subspan(*axis + 1)) : tensor.size()) {}

std::vector<float> Channels::Spread(std::span<const float> numbers) const {
  std::vector<float> spread(size_);
  ForEachRun([&](int64_t channel, int64_t start, int64_t length) {
    std::fill_n(&spread[start], length, numbers[channel]);
  });
  return spread;
}

void ScanChannels(const Tensor& tensor, std::optional<int64_t> axis, const std::stop_token& stop,
                  const ChannelFunction& visit) {
  for (int64_t first = 0; first < tensor.size(); first += kPieceElements) {
    ThrowIfCancelled(stop);
    OnPiece(tensor, axis, first, tensor.size(), visit);
  }
}

Tensor MapChannels(const Tensor& tensor, std::optional<int64_t> axis, DType dtype, ChannelFunction change) {
  return {dtype, tensor.shape(), std::make_shared<MappedBytes>(tensor, axis, dtype, std::move(change))};
}

std::vector<double> ChannelRanges(const Tensor& tensor, std::optional<int64_t> axis,
                                  const std::stop_token& stop) {
  std::vector<double> ranges(axis ? tensor.shape().at(*axis) : 1);
  ScanChannels(tensor, axis, stop, [&](std::span<float> values, const Channels& channels) {
    channels.ForEachRun([&](int64_t channel, int64_t start, int64_t length) {
      for (const float value : values.subspan(start, length))
        ranges[channel] = std::max<double>(ranges[channel], std::abs(value));
    });
  });
  return ranges;
}

}  // namespace p2o
