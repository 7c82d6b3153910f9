#include "engine/targets/half/half_tensors.h"

#include <algorithm>
#include <cstring>
#include <memory>
#include <utility>
#include <vector>

#include "engine/base/cancellation.h"
#include "engine/targets/half/half_kernels.h"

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
    std::vector<uint16_t> halves;
    ForEachChunk(*floats_, offset / 2, (end + 1) / 2, [&](int64_t first, std::span<const float> chunk) {
      halves.resize(chunk.size());
      Narrow(chunk, halves);
      const auto bytes = std::as_bytes(std::span(halves)).subspan(std::max<int64_t>(offset - first * 2, 0));
      const size_t count = std::min(bytes.size(), out.size());
      std::memcpy(out.data(), bytes.data(), count);
      out = out.subspan(count);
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

}  // namespace p2o
