#include "engine/checkpoint/transpose_kernels.h"

#include <array>
#include <cstring>

#include "engine/base/vector_targets.h"
// Highway includes this file again for each target.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/checkpoint/transpose_kernels.cc"
#include <hwy/foreach_target.h>  // NOLINT(misc-header-include-cycle)
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace p2o::checkpoint::HWY_NAMESPACE {  // NOLINT(readability-identifier-naming)
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <int64_t kWidth>
void MoveSingly(const Tile& tile, int64_t first_row, int64_t first_column) {
  for (int64_t column = first_column; column < tile.columns; ++column) {
    for (int64_t row = first_row; row < tile.rows; ++row) {
      std::memcpy(tile.to + (column * tile.to_stride + row) * kWidth,
                  tile.from + (row * tile.from_stride + column) * kWidth, kWidth);
    }
  }
}

template <typename T>
hn::Vec<hn::ScalableTag<T>> LoadRow(const Tile& tile, int64_t row, int64_t column) {
  const std::byte* start = tile.from + (row * tile.from_stride + column) * int64_t{sizeof(T)};
  return BitCast(hn::ScalableTag<T>(),
                 LoadU(hn::ScalableTag<uint8_t>(), reinterpret_cast<const uint8_t*>(start)));
}

// Interleaving four rows leaves each column's four elements side by side.
template <typename T>
void MoveInVectors(const Tile& tile) {
  constexpr hn::ScalableTag<T> kTag;
  constexpr int64_t kLanes = MaxLanes(kTag);
  constexpr int64_t kWidth = sizeof(T);
  const int64_t rows = tile.rows / 4 * 4;
  const int64_t columns = tile.columns / kLanes * kLanes;
  std::array<T, 4 * kLanes> woven{};
  for (int64_t column = 0; column < columns; column += kLanes) {
    for (int64_t row = 0; row < rows; row += 4) {
      StoreInterleaved4(LoadRow<T>(tile, row, column), LoadRow<T>(tile, row + 1, column),
                        LoadRow<T>(tile, row + 2, column), LoadRow<T>(tile, row + 3, column), kTag,
                        woven.data());
      for (int64_t i = 0; i < kLanes; ++i)
        std::memcpy(tile.to + ((column + i) * tile.to_stride + row) * kWidth, &woven[4 * i], 4 * kWidth);
    }
  }
  MoveSingly<kWidth>(tile, rows, 0);
  MoveSingly<kWidth>(tile, 0, columns);
}

void Move(const Tile& tile) {
  if (tile.width == 1) MoveInVectors<uint8_t>(tile);
  if (tile.width == 2) MoveInVectors<uint16_t>(tile);
  if (tile.width == 4) MoveInVectors<uint32_t>(tile);
  if (tile.width == 8) MoveInVectors<uint64_t>(tile);
  if (tile.width == 16) MoveSingly<16>(tile, 0, 0);
}

}  // namespace
}  // namespace p2o::checkpoint::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace p2o::checkpoint {

HWY_EXPORT(Move);

void TransposeTile(const Tile& tile) { HWY_DYNAMIC_DISPATCH(Move)(tile); }

}  // namespace p2o::checkpoint
#endif
