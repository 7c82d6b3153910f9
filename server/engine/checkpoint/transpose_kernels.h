#pragma once

#include <cstddef>
#include <cstdint>

namespace p2o::checkpoint {

// A block of a row-major matrix, and the place for its transpose. Strides count elements.
struct Tile {
  const std::byte* from;
  int64_t from_stride;
  std::byte* to;
  int64_t to_stride;
  int64_t rows;  // Of `from`.
  int64_t columns;
  int64_t width;  // Of an element, in bytes.
};

// In vector code, for all but the widest elements.
void TransposeTile(const Tile& tile);

}  // namespace p2o::checkpoint
