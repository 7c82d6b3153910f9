#pragma once

// The inner loops of the lazy tensors, in vector code.

#include <cstddef>
#include <cstdint>
#include <span>

namespace p2o {

void Multiply(std::span<float> values, float factor);
// There is a factor for each value.
void Multiply(std::span<float> values, std::span<const float> factors);

// Part of a row-major matrix. Each row starts `stride` elements after the one before.
template <typename Byte>
struct MatrixView {
  Byte* data;
  int64_t stride;
};

// Copies `rows` by `columns` elements of `width` bytes, so that each column becomes a row.
void Transpose(MatrixView<const std::byte> from, MatrixView<std::byte> to, int64_t rows, int64_t columns,
               int64_t width);

}  // namespace p2o
