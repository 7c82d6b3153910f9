#include "engine/graph/lazy_tensors.h"

#include <algorithm>
#include <utility>

#include "engine/base/derived_source.h"

namespace p2o {
namespace {

// Half of what a source may have, which leaves room for the later stages.
bool IsDeep(const Tensor& tensor) { return DepthOf(*tensor.bytes()) >= 32; }

}  // namespace

std::optional<Tensor> LazyRows(const Tensor& tensor, int64_t first, int64_t count) {
  if (IsDeep(tensor)) return std::nullopt;
  const int64_t row_bytes = ByteSize(tensor.dtype(), std::span(tensor.shape()).subspan(1));
  std::vector<int64_t> shape = tensor.shape();
  shape.front() = count;
  return Tensor(tensor.dtype(), std::move(shape),
                SubBytes(tensor.bytes(), first * row_bytes, count * row_bytes));
}

std::optional<Tensor> LazyJoin(std::span<const Tensor> parts, std::vector<int64_t> shape) {
  if (std::ranges::any_of(parts, IsDeep)) return std::nullopt;
  std::vector<SharedBytes> bytes;
  for (const Tensor& part : parts) bytes.push_back(part.bytes());
  return Tensor(parts.front().dtype(), std::move(shape), JoinedBytes(std::move(bytes)));
}

}  // namespace p2o
