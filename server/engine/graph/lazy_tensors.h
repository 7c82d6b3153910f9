#pragma once

// Functions of tensors that read nothing until the result's own bytes are read, and then only what those
// need. A result is unset if so many functions lead to it that reading would be slow.

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "engine/graph/tensor.h"

namespace p2o {

// `count` indices of the first axis, from `first`.
std::optional<Tensor> LazyRows(const Tensor& tensor, int64_t first, int64_t count);

// The tensors' elements end to end, in the given shape.
std::optional<Tensor> LazyJoin(std::span<const Tensor> parts, std::vector<int64_t> shape);

}  // namespace p2o
