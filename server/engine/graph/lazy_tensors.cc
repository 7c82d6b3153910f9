#include "engine/graph/lazy_tensors.h"

#include <utility>

namespace p2o {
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

}  // namespace p2o
