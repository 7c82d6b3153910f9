#pragma once

#include <cstdint>
#include <memory>
#include <stop_token>
#include <vector>

#include "engine/base/byte_source.h"

namespace p2o::checkpoint {

// Makes lazy transposes. They share one buffer of 16 MiB, so none may be the source of another.
class Transposer {
 public:
  explicit Transposer(std::stop_token stop);

  // The row-major bytes of a tensor of this shape, from its column-major ones: those of the row-major tensor
  // with the axes reversed. `width` is an element's size, and the shape must fit the bytes.
  SharedBytes RowMajor(SharedBytes column_major, std::vector<int64_t> shape, int64_t width) const;

 private:
  struct Band;
  class Source;

  std::shared_ptr<Band> band_;
};

}  // namespace p2o::checkpoint
