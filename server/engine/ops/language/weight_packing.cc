#include "engine/ops/language/weight_packing.h"

#include <algorithm>
#include <array>
#include <utility>

#include "engine/base/checked_math.h"
#include "engine/base/derived_source.h"
#include "engine/ops/reshaping.h"

namespace p2o {
namespace {

constexpr int64_t kTileRows = 64;

// For each number of a block in order, its place as stored.
std::vector<int64_t> StoredPlaces(const std::vector<int64_t>& lengths, const std::vector<int64_t>& order) {
  std::vector<int64_t> places = {0};
  for (const int64_t axis : std::span(order).subspan(1)) {
    const int64_t stride = CheckedProduct(std::span(lengths).subspan(axis + 1));
    std::vector<int64_t> finer;
    finer.reserve(places.size() * lengths[axis]);
    for (const int64_t place : places) {
      for (int64_t i = 0; i < lengths[axis]; ++i) finer.push_back(place + i * stride);
    }
    places = std::move(finer);
  }
  return places;
}

class UnpackedBytes final : public DerivedSource {
 public:
  UnpackedBytes(SharedBytes stored, int64_t bits, std::vector<int64_t> lengths, std::vector<int64_t> order)
      : DerivedSource(DepthOf(*stored)),
        stored_(std::move(stored)),
        bits_(bits),
        lengths_(std::move(lengths)),
        order_(std::move(order)) {}

  int64_t size() const override { return stored_->size() * (8 / bits_); }

 private:
  void ReadInRange(int64_t offset, std::span<std::byte> out) const override {
    const std::vector<int64_t> places = StoredPlaces(lengths_, order_);
    const int64_t count = std::ssize(places);
    std::vector<std::byte> block(count * bits_ / 8);
    while (!out.empty()) {
      stored_->Read(offset / count * std::ssize(block), block);
      const int64_t length = std::min(count - offset % count, std::ssize(out));
      std::ranges::transform(std::span(places).subspan(offset % count, length), out.begin(),
                             [&](int64_t place) { return NumberAt(block, place); });
      offset += length;
      out = out.subspan(length);
    }
  }

  std::byte NumberAt(std::span<const std::byte> block, int64_t place) const {
    if (bits_ == 8) return block[place] ^ std::byte{0x80};
    const std::byte half = (block[place / 2] >> (place % 2 * 4)) & std::byte{0x0f};
    return static_cast<std::byte>(std::to_integer<unsigned>(half) - 8U);
  }

  SharedBytes stored_;
  int64_t bits_;
  std::vector<int64_t> lengths_;
  std::vector<int64_t> order_;
};

}  // namespace

WeightPacking::WeightPacking(int64_t rows, int64_t columns, int64_t bits, int64_t architecture)
    : rows_(rows), columns_(columns), bits_(bits), is_by_columns_(architecture != 70) {
  constexpr int64_t kMostRows = 1 << 20;  // A block's places are held in memory.
  if (!std::ranges::contains(std::array{70, 75, 80, 86, 89, 90, 100}, architecture))
    throw Unsupported(Format("the layout of weights for arch = {} is not supported", architecture));
  const int64_t n = 16 / bits;
  const int64_t row_step = is_by_columns_ ? kTileRows : 2;
  const int64_t column_step = is_by_columns_ ? n : 2 * n;
  if (rows <= 0 || columns <= 0 || rows % row_step != 0 || columns % column_step != 0) {
    throw Unsupported(
        Format("its weight has {} rows and {} columns, and its layout needs multiples of {} and {}", rows,
               columns, row_step, column_step));
  }
  if (rows > kMostRows) throw Unsupported(Format("its weight has more than {} rows", kMostRows));
  if (is_by_columns_) {
    lengths_ = {columns / n, rows / kTileRows, n, 8 / n, 8, n};
    order_ = {0, 2, 1, 3, 5, 4};
  } else {
    lengths_ = {columns / n, rows / 2, 2, n};
    order_ = {0, 1, 3, 2};
  }
}

Value* WeightPacking::Unpacked(Builder& b, Value* stored) const {
  if (stored->dtype() != DType::kInt8 || stored->fixed_size() != CheckedMul(rows_, columns_) / (8 / bits_))
    throw MalformedGraph(Format("its weight is {}, which does not fit its scales", ToString(stored->type)));
  const std::vector<int64_t> shape =
      is_by_columns_ ? std::vector{columns_, rows_} : std::vector{rows_, columns_};
  Value* matrix = nullptr;
  if (stored->constant) {
    matrix = b.model().Constant(
        {DType::kInt8, shape,
         std::make_shared<UnpackedBytes>(stored->constant->bytes(), bits_, lengths_, order_)},
        stored->name);
  } else {
    Value* numbers = b.Cast(stored, DType::kFloat32);
    numbers = b.Where(b.Less(numbers, 0), b.Add(numbers, 256), numbers);
    if (bits_ == 4) {
      Value* high = b.Emit("Floor", {b.Div(numbers, 16)});
      numbers = Stacked(b, {b.Sub(numbers, b.Mul(high, 16)), high}, numbers->rank());
    }
    numbers = b.Transpose(b.Reshape(b.Sub(numbers, bits_ == 4 ? 8 : 128), lengths_), order_);
    matrix = b.Cast(b.Reshape(numbers, shape), DType::kInt8);
  }
  return is_by_columns_ ? b.Transpose(matrix, {1, 0}) : matrix;
}

Value* WeightPacking::Packed(Builder& b, Value* integers) const {
  std::vector<int64_t> ordered_lengths;
  ordered_lengths.reserve(order_.size());
  for (const int64_t axis : order_) ordered_lengths.push_back(lengths_[axis]);
  Value* numbers = b.Reshape(is_by_columns_ ? b.Transpose(integers, {1, 0}) : integers, ordered_lengths);
  numbers = b.Add(b.Transpose(numbers, order_), bits_ == 4 ? 8 : 128);  // Each order is its own inverse.
  if (bits_ == 4) {
    const Values halves = b.SplitEvenly(b.Reshape(numbers, {-1, 2}), 1, 2);
    numbers = b.Add(halves[0], b.Mul(halves[1], 16));
  }
  numbers = b.Reshape(numbers, {-1, rows_});
  return b.Cast(b.Where(b.Less(numbers, 128), numbers, b.Sub(numbers, 256)), DType::kInt8);
}

}  // namespace p2o
