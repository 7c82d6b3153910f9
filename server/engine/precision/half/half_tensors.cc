#include "engine/precision/half/half_tensors.h"

#include <algorithm>
#include <array>
#include <memory>
#include <utility>
#include <vector>

#include "engine/base/cancellation.h"
#include "engine/precision/half/half_kernels.h"

namespace p2o {
namespace {

constexpr int64_t kChunkElements = 1 << 15;  // Stays in the processor's cache.

// Calls `visit` with the index of each chunk's first element, and its elements.
template <typename Visit>
void ForEachChunk(const ByteSource& floats, int64_t first, int64_t end, const Visit& visit) {
  const auto buffer = std::make_unique_for_overwrite<float[]>(std::min(end - first, kChunkElements));
  for (; first < end; first += kChunkElements) {
    const std::span chunk(buffer.get(), std::min(end - first, kChunkElements));
    floats.Read(first * 4, std::as_writable_bytes(chunk));
    visit(first, chunk);
  }
}

class HalfSource final : public ByteSource {
 public:
  explicit HalfSource(SharedBytes floats) : floats_(std::move(floats)) {}
  int64_t size() const override { return floats_->size() / 2; }

 private:
  // The range may start and end within an element.
  void ReadInRange(int64_t offset, std::span<std::byte> out) const override {
    const int64_t end = offset + std::ssize(out);
    ForEachChunk(*floats_, offset / 2, (end + 1) / 2, [&](int64_t first, std::span<const float> chunk) {
      std::array<std::byte, 2> split{};
      if (first * 2 < offset) {
        Narrow(chunk.first(1), split);
        out.front() = split[1];
        out = out.subspan(1);
        chunk = chunk.subspan(1);
      }
      const size_t whole = std::min(chunk.size(), out.size() / 2);
      Narrow(chunk.first(whole), out);
      out = out.subspan(whole * 2);
      if (whole < chunk.size()) {
        Narrow(chunk.last(1), split);
        out.front() = split[0];
      }
    });
  }

  SharedBytes floats_;
};

}  // namespace

Tensor LazyHalf(const Tensor& tensor) {
  return {DType::kFloat16, tensor.shape(), std::make_shared<HalfSource>(tensor.bytes())};
}

HalfFit SurveyForHalf(const Tensor& tensor, const std::stop_token& stop) {
  HalfFit fit;
  ForEachChunk(*tensor.bytes(), 0, tensor.size(), [&](int64_t /*first*/, std::span<const float> chunk) {
    ThrowIfCancelled(stop);
    Survey(chunk, fit);
  });
  return fit;
}

const HalfFit& HalfSurveys::Of(const Tensor& tensor) {
  if (const auto found = fits_.find(tensor.bytes()); found != fits_.end()) return found->second;
  return fits_[tensor.bytes()] = SurveyForHalf(tensor, stop_);
}

}  // namespace p2o
