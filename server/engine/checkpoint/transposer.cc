#include "engine/checkpoint/transposer.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "engine/base/cancellation.h"
#include "engine/checkpoint/transpose_kernels.h"

namespace p2o::checkpoint {
namespace {

constexpr int64_t kBandBytes = 16 << 20;
constexpr int64_t kTileBytes = 128 << 10;  // Stays in the processor's cache.
// Reading this much for nothing costs about as much as one more system call.
constexpr int64_t kShortColumnBytes = 4096;

}  // namespace

// The stretch of a result that was computed last.
struct Transposer::Band {
  std::stop_token stop;
  const Source* owner = nullptr;
  int64_t offset = 0;
  std::vector<std::byte> bytes;
};

// The result is a matrix whose rows are its first axis, and whose columns are all the others. Each column is
// contiguous in the source, though with more than two axes they come in another order.
class Transposer::Source final : public ByteSource {
 public:
  Source(std::shared_ptr<Band> band, SharedBytes source, std::vector<int64_t> shape, int64_t width)
      : band_(std::move(band)),
        source_(std::move(source)),
        shape_(std::move(shape)),
        width_(width),
        rows_(shape_.front()),
        columns_(source_->size() / width_ / rows_) {}
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  ~Source() override {
    if (band_->owner == this) band_->owner = nullptr;
  }

  int64_t size() const override { return source_->size(); }

 private:
  // Whole rows, or part of one.
  struct Box {
    int64_t row;
    int64_t rows;
    int64_t column;
    int64_t columns;
  };

  void ReadInRange(int64_t offset, std::span<std::byte> out) const override {
    Band& band = *band_;
    while (!out.empty()) {
      if (band.owner != this || offset < band.offset || offset >= band.offset + std::ssize(band.bytes))
        Fill(BoxAround(offset / width_));
      const auto rest = std::span(band.bytes).subspan(offset - band.offset);
      const size_t count = std::min(rest.size(), out.size());
      std::memcpy(out.data(), rest.data(), count);
      offset += static_cast<int64_t>(count);
      out = out.subspan(count);
    }
  }

  Box BoxAround(int64_t element) const {
    const int64_t room = kBandBytes / width_;
    const int64_t rows = std::max<int64_t>(room / columns_, 1);
    const int64_t row = element / columns_ / rows * rows;
    const int64_t column = element % columns_ / room * room;
    return {row, std::min(rows, rows_ - row), column, std::min(room, columns_ - column)};
  }

  // Where the source's column lies in the result.
  int64_t Place(int64_t stored) const {
    int64_t column = 0;
    for (const int64_t length : std::span(shape_).subspan(1)) {
      column = column * length + stored % length;
      stored /= length;
    }
    return column;
  }

  void Fill(const Box& box) const {
    band_->owner = nullptr;
    band_->offset = (box.row * columns_ + box.column) * width_;
    band_->bytes.resize(box.rows * box.columns * width_);
    const bool is_matrix = shape_.size() == 2;
    const bool reads_whole_columns = (rows_ - box.rows) * width_ <= kShortColumnBytes;
    const int64_t height = reads_whole_columns ? rows_ : box.rows;
    const int64_t step = std::max<int64_t>(kTileBytes / (height * width_), 16);
    const int64_t end = is_matrix ? box.column + box.columns : columns_;
    std::vector<std::byte> tile;
    for (int64_t first = is_matrix ? box.column : 0; first < end; first += step) {
      ThrowIfCancelled(band_->stop);
      const int64_t count = std::min(step, end - first);
      tile.resize(count * height * width_);
      if (reads_whole_columns) source_->Read(first * rows_ * width_, tile);
      for (int64_t i = 0; i < count && !reads_whole_columns; ++i) {
        source_->Read(((first + i) * rows_ + box.row) * width_,
                      std::span(tile).subspan(i * height * width_, height * width_));
      }
      const auto copy = [&](int64_t index, int64_t columns, int64_t place) {
        TransposeTile({.from = &tile[(index * height + (reads_whole_columns ? box.row : 0)) * width_],
                       .from_stride = height,
                       .to = &band_->bytes[(place - box.column) * width_],
                       .to_stride = box.columns,
                       .rows = columns,
                       .columns = box.rows,
                       .width = width_});
      };
      if (is_matrix) copy(0, count, first);
      for (int64_t i = 0; i < count && !is_matrix; ++i) {
        const int64_t place = Place(first + i);
        if (place >= box.column && place < box.column + box.columns) copy(i, 1, place);
      }
    }
    band_->owner = this;
  }

  std::shared_ptr<Band> band_;
  SharedBytes source_;
  std::vector<int64_t> shape_;
  int64_t width_;
  int64_t rows_;
  int64_t columns_;
};

Transposer::Transposer(std::stop_token stop) : band_(std::make_shared<Band>(std::move(stop))) {}

SharedBytes Transposer::RowMajor(SharedBytes column_major, std::vector<int64_t> shape, int64_t width) const {
  std::erase(shape, 1);
  if (shape.size() < 2 || column_major->size() == 0) return column_major;
  return std::make_shared<Source>(band_, std::move(column_major), std::move(shape), width);
}

}  // namespace p2o::checkpoint
