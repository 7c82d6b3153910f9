#include "engine/checkpoint/transpose_tile.h"

#include <hwy/highway.h>

#include <cstring>

namespace p2o::checkpoint {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <size_t kWidth>
void MoveElements(const Tile& tile, int64_t first_row, int64_t first_column) {
  for (int64_t column = first_column; column < tile.columns; ++column) {
    for (int64_t row = first_row; row < tile.rows; ++row) {
      std::memcpy(tile.to + (column * tile.to_stride + row) * kWidth,
                  tile.from + (row * tile.from_stride + column) * kWidth, kWidth);
    }
  }
}

// Blocks of 4 by 4 need only the vectors that every x86-64 has, so there is nothing to choose at run time.
void MoveWords(const Tile& tile) {
  const hn::Full128<uint8_t> bytes;
  const hn::Full128<uint32_t> words;
  const int64_t rows = tile.rows / 4 * 4;
  const int64_t columns = tile.columns / 4 * 4;
  const auto* from = reinterpret_cast<const uint8_t*>(tile.from);
  auto* to = reinterpret_cast<uint8_t*>(tile.to);
  for (int64_t column = 0; column < columns; column += 4) {
    for (int64_t row = 0; row < rows; row += 4) {
      const auto load = [&](int64_t i) {
        return hn::BitCast(words, hn::LoadU(bytes, from + ((row + i) * tile.from_stride + column) * 4));
      };
      const auto store = [&](int64_t i, auto line) {
        hn::StoreU(hn::BitCast(bytes, line), bytes, to + ((column + i) * tile.to_stride + row) * 4);
      };
      const auto even_low = hn::InterleaveLower(words, load(0), load(2));
      const auto odd_low = hn::InterleaveLower(words, load(1), load(3));
      const auto even_high = hn::InterleaveUpper(words, load(0), load(2));
      const auto odd_high = hn::InterleaveUpper(words, load(1), load(3));
      store(0, hn::InterleaveLower(words, even_low, odd_low));
      store(1, hn::InterleaveUpper(words, even_low, odd_low));
      store(2, hn::InterleaveLower(words, even_high, odd_high));
      store(3, hn::InterleaveUpper(words, even_high, odd_high));
    }
  }
  MoveElements<4>(tile, rows, 0);
  MoveElements<4>(tile, 0, columns);
}

}  // namespace

void TransposeTile(const Tile& tile) {
  if (tile.width == 1) MoveElements<1>(tile, 0, 0);
  if (tile.width == 2) MoveElements<2>(tile, 0, 0);
  if (tile.width == 4) MoveWords(tile);
  if (tile.width == 8) MoveElements<8>(tile, 0, 0);
  if (tile.width == 16) MoveElements<16>(tile, 0, 0);
}

}  // namespace p2o::checkpoint
