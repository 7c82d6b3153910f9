#include "engine/graph/lazy_transpose.h"

#include <algorithm>
#include <cstring>
#include <memory>
#include <utility>

#include "engine/base/error.h"
#include "engine/graph/tensor_kernels.h"

namespace p2o {
namespace {

// Each band costs one pass over the matrix's rows.
constexpr int64_t kBandBytes = 16 << 20;
constexpr int64_t kTileBytes = 256 << 10;  // Stays in the processor's cache.
// Reading this much that is not needed costs less than another read.
constexpr int64_t kLargestGapBytes = 4 << 10;

class TransposedSource final : public ByteSource {
 public:
  explicit TransposedSource(const Tensor& matrix)
      : source_(matrix.bytes()),
        rows_(matrix.shape()[0]),
        columns_(matrix.shape()[1]),
        width_(ByteSize(matrix.dtype())) {}

  int64_t size() const override { return source_->size(); }

 private:
  void ReadInRange(int64_t offset, std::span<std::byte> out) const override {
    while (!out.empty()) {
      if (!band_ || offset < band_start_ || offset >= band_end_) LoadBand(offset / width_);
      const int64_t count = std::min(std::ssize(out), band_end_ - offset);
      std::memcpy(out.data(), &band_[offset - band_start_], count);
      offset += count;
      out = out.subspan(count);
      if (offset == band_end_) band_.reset();
    }
  }

  // Whole columns from the one that holds the result's element `index`, or part of one that is too long.
  void LoadBand(int64_t index) const {
    const int64_t capacity = kBandBytes / width_;
    const int64_t left = index / rows_;
    const int64_t top = rows_ > capacity ? index % rows_ : 0;
    const int64_t rows = std::min(rows_ - top, capacity);
    const int64_t columns = std::clamp<int64_t>(capacity / rows_, 1, columns_ - left);
    auto band = std::make_unique_for_overwrite<std::byte[]>(rows * columns * width_);
    const int64_t tile_columns = std::min(columns, kTileBytes / width_ / std::min<int64_t>(rows, 16));
    for (int64_t column = 0; column < columns; column += tile_columns) {
      ReadColumns(top, rows, left + column, std::min(tile_columns, columns - column),
                  &band[column * rows * width_]);
    }
    band_ = std::move(band);
    band_start_ = (left * rows_ + top) * width_;
    band_end_ = band_start_ + rows * columns * width_;
  }

  void ReadColumns(int64_t top, int64_t rows, int64_t left, int64_t columns, std::byte* out) const {
    const bool reads_gaps = (columns_ - columns) * width_ <= kLargestGapBytes;
    const int64_t stride = reads_gaps ? columns_ : columns;
    const int64_t tile_rows = std::max<int64_t>(kTileBytes / width_ / stride / 16, 1) * 16;
    std::vector<std::byte> tile(std::min(tile_rows, rows) * stride * width_);
    for (int64_t row = 0; row < rows; row += tile_rows) {
      const int64_t count = std::min(tile_rows, rows - row);
      const int64_t rows_per_read = reads_gaps ? count : 1;
      for (int64_t i = 0; i < count; i += rows_per_read) {
        source_->Read(
            ((top + row + i) * columns_ + left) * width_,
            std::span(tile).subspan(i * stride * width_, ((rows_per_read - 1) * stride + columns) * width_));
      }
      Transpose({tile.data(), stride}, {out + row * width_, rows}, count, columns, width_);
    }
  }

  SharedBytes source_;
  int64_t rows_;
  int64_t columns_;
  int64_t width_;
  mutable std::unique_ptr<std::byte[]> band_;
  mutable int64_t band_start_ = 0;
  mutable int64_t band_end_ = 0;
};

}  // namespace

Tensor LazyTransposed(const Tensor& matrix) {
  const std::vector<int64_t>& shape = matrix.shape();
  if (shape.size() != 2) throw InternalError("only a matrix can be transposed lazily");
  if (shape[0] <= 1 || shape[1] <= 1) return matrix.Reshaped({shape[1], shape[0]});
  return {matrix.dtype(), {shape[1], shape[0]}, std::make_shared<TransposedSource>(matrix)};
}

}  // namespace p2o
