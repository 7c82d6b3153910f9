#include "engine/ops/quantization/channels.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "engine/base/cancellation.h"
#include "engine/base/checked_math.h"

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
  std::vector<size_t> channels(values.size());
  if (axis) {
    const int64_t count = tensor.shape().at(*axis);
    const int64_t run = CheckedProduct(std::span(tensor.shape()).subspan(*axis + 1));
    int64_t current = first / run % count;
    int64_t left = run - first % run;
    for (size_t& channel : channels) {
      channel = current;
      if (--left > 0) continue;
      left = run;
      current = current + 1 == count ? 0 : current + 1;
    }
  }
  apply(values, channels);
  return values;
}

class MappedBytes final : public ByteSource {
 public:
  MappedBytes(Tensor source, std::optional<int64_t> axis, DType dtype, ChannelFunction change)
      : source_(std::move(source)), axis_(axis), width_(ByteSize(dtype)), change_(std::move(change)) {}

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
        std::ranges::transform(values, out.begin(),
                               [](float value) { return static_cast<std::byte>(static_cast<int>(value)); });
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
  ScanChannels(tensor, axis, stop, [&](std::span<float> values, std::span<const size_t> channels) {
    for (size_t i = 0; i < values.size(); ++i)
      ranges[channels[i]] = std::max<double>(ranges[channels[i]], std::abs(values[i]));
  });
  return ranges;
}

}  // namespace p2o
