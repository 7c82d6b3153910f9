#include "engine/graph/lazy_tensors.h"

#include <algorithm>
#include <utility>

namespace p2o {
namespace {

// A run of the result's rows is a band of the source's columns, which is read one source row at a time.
class TransposedSource final : public ByteSource {
 public:
  explicit TransposedSource(Tensor matrix) : matrix_(std::move(matrix)) {}
  int64_t size() const override { return matrix_.bytes()->size(); }

 private:
  void ReadInRange(int64_t offset, std::span<std::byte> out) const override {
    const int64_t width = ByteSize(matrix_.dtype());
    const int64_t rows = matrix_.shape()[0];
    const int64_t columns = matrix_.shape()[1];
    const int64_t end = offset + std::ssize(out);
    const int64_t first_column = offset / (rows * width);
    const int64_t band = (end - 1) / (rows * width) - first_column + 1;
    std::vector<std::byte> piece(band * width);
    for (int64_t row = 0; row < rows; ++row) {
      matrix_.bytes()->Read((row * columns + first_column) * width, piece);
      for (int64_t column = 0; column < band; ++column) {
        const int64_t start = ((first_column + column) * rows + row) * width;
        for (int64_t at = std::max(start, offset); at < std::min(start + width, end); ++at) {
          out[at - offset] = piece[column * width + at - start];
        }
      }
    }
  }

  Tensor matrix_;
};

}  // namespace

Tensor LazyRows(const Tensor& tensor, int64_t first, int64_t count) {
  const int64_t row_bytes = ByteSize(tensor.dtype(), std::span(tensor.shape()).subspan(1));
  std::vector<int64_t> shape = tensor.shape();
  shape.front() = count;
  return {tensor.dtype(), std::move(shape), SubBytes(tensor.bytes(), first * row_bytes, count * row_bytes)};
}

Tensor LazyJoin(std::span<const Tensor> parts, std::vector<int64_t> shape) {
  std::vector<SharedBytes> bytes;
  for (const Tensor& part : parts) bytes.push_back(part.bytes());
  return {parts.front().dtype(), std::move(shape), JoinedBytes(std::move(bytes))};
}

Tensor LazyTranspose(const Tensor& matrix) {
  return {matrix.dtype(),
          {matrix.shape().at(1), matrix.shape().at(0)},
          std::make_shared<TransposedSource>(matrix)};
}

}  // namespace p2o
