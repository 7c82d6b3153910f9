#pragma once

#include <cstdint>
#include <unordered_set>

#include "engine/graph/graph.h"

namespace p2o {

// The lengths that are never 0: the spatial ones of a convolution, which runs on no empty image, and those
// that follow from them. Any other dynamic length may be 0, a batch included.
class FilledLengths {
 public:
  explicit FilledLengths(const Graph& graph);

  bool operator()(Dim length) const {
    return length.is_number() ? length.value() > 0 : length.is_symbol() && symbols_.contains(length.value());
  }

 private:
  void Add(Dim length);
  void AddReshaped(const Shape& from, Shape to);
  void AddResultOf(const Node& node);

  std::unordered_set<int64_t> symbols_;
};

}  // namespace p2o
