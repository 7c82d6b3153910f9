#include "engine/graph/tensor_kernels.h"

#include <algorithm>
#include <cstring>

#include "engine/base/vector_targets.h"
// Highway includes this file again for each target.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/graph/tensor_kernels.cc"
#include <hwy/foreach_target.h>  // NOLINT(misc-header-include-cycle)
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace p2o::HWY_NAMESPACE {  // NOLINT(readability-identifier-naming)
namespace {

namespace hn = hwy::HWY_NAMESPACE;

void MultiplyByOne(std::span<float> values, float factor) {
  const hn::ScalableTag<float> d;
  size_t i = 0;
  for (; i + Lanes(d) <= values.size(); i += Lanes(d))
    StoreU(Mul(LoadU(d, &values[i]), Set(d, factor)), d, &values[i]);
  for (; i < values.size(); ++i) values[i] *= factor;
}

void MultiplyByEach(std::span<float> values, std::span<const float> factors) {
  const hn::ScalableTag<float> d;
  size_t i = 0;
  for (; i + Lanes(d) <= values.size(); i += Lanes(d))
    StoreU(Mul(LoadU(d, &values[i]), LoadU(d, &factors[i])), d, &values[i]);
  for (; i < values.size(); ++i) values[i] *= factors[i];
}

// Both lengths are multiples of 4, and the elements have 4 bytes.
void TransposeWords(MatrixView<const std::byte> from, MatrixView<std::byte> to, int64_t rows,
                    int64_t columns) {
  const hn::Full128<uint8_t> bytes;
  const hn::Full128<uint32_t> words;
  const hn::Full128<uint64_t> pairs;
  constexpr int64_t kTileRows = 16;  // They fill a cache line of the result.
  for (int64_t top = 0; top < rows; top += kTileRows) {
    for (int64_t column = 0; column < columns; column += 4) {
      for (int64_t row = top; row < std::min(top + kTileRows, rows); row += 4) {
        const auto* in = reinterpret_cast<const uint8_t*>(from.data) + (row * from.stride + column) * 4;
        auto* out = reinterpret_cast<uint8_t*>(to.data) + (column * to.stride + row) * 4;
        const auto a = BitCast(words, LoadU(bytes, in));
        const auto b = BitCast(words, LoadU(bytes, in + from.stride * 4));
        const auto c = BitCast(words, LoadU(bytes, in + from.stride * 8));
        const auto d = BitCast(words, LoadU(bytes, in + from.stride * 12));
        const auto ab_left = BitCast(pairs, InterleaveLower(words, a, b));
        const auto cd_left = BitCast(pairs, InterleaveLower(words, c, d));
        const auto ab_right = BitCast(pairs, InterleaveUpper(words, a, b));
        const auto cd_right = BitCast(pairs, InterleaveUpper(words, c, d));
        StoreU(BitCast(bytes, InterleaveLower(pairs, ab_left, cd_left)), bytes, out);
        StoreU(BitCast(bytes, InterleaveUpper(pairs, ab_left, cd_left)), bytes, out + to.stride * 4);
        StoreU(BitCast(bytes, InterleaveLower(pairs, ab_right, cd_right)), bytes, out + to.stride * 8);
        StoreU(BitCast(bytes, InterleaveUpper(pairs, ab_right, cd_right)), bytes, out + to.stride * 12);
      }
    }
  }
}

}  // namespace
}  // namespace p2o::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace p2o {

HWY_EXPORT(MultiplyByOne);
HWY_EXPORT(MultiplyByEach);
HWY_EXPORT(TransposeWords);

void Multiply(std::span<float> values, float factor) { HWY_DYNAMIC_DISPATCH(MultiplyByOne)(values, factor); }

void Multiply(std::span<float> values, std::span<const float> factors) {
  HWY_DYNAMIC_DISPATCH(MultiplyByEach)(values, factors);
}

void Transpose(MatrixView<const std::byte> from, MatrixView<std::byte> to, int64_t rows, int64_t columns,
               int64_t width) {
  const int64_t whole_rows = width == 4 ? rows / 4 * 4 : 0;
  const int64_t whole_columns = columns / 4 * 4;
  HWY_DYNAMIC_DISPATCH(TransposeWords)(from, to, whole_rows, whole_columns);
  for (int64_t row = 0; row < rows; ++row) {
    for (int64_t column = row < whole_rows ? whole_columns : 0; column < columns; ++column) {
      std::memcpy(to.data + (column * to.stride + row) * width,
                  from.data + (row * from.stride + column) * width, width);
    }
  }
}

}  // namespace p2o
#endif
