#pragma once

// Paddle counts a convolution's or a pool's windows with a division that rounds towards zero. So it takes one
// window of a padded axis that is shorter than the kernel by less than a stride, where ONNX takes none. A
// node of the dialect follows Paddle on a dynamic axis, as if it had more padding at the end.

#include <cstdint>
#include <vector>

#include "engine/graph/graph.h"

namespace p2o {

struct WindowAxis {
  int64_t extent = 1;  // What the dilated kernel spans.
  int64_t stride = 1;
  int64_t padding = 0;  // At both ends together.

  // The most by which a window that Paddle takes can overhang a padded axis of at least this length.
  int64_t Overhang(int64_t least_length = 1) const;
  // The number of windows that fit is floor((length + offset()) / stride).
  int64_t offset() const { return padding - extent + stride; }
};

// One for each spatial axis of a Conv, MaxPool or AveragePool. Empty for any other node, and for one whose
// padding or kernel is found at run time.
std::vector<WindowAxis> WindowAxes(const Node& node);

// True if a window of the node can overhang a dynamic axis.
bool MayOverhang(const Node& node);

}  // namespace p2o
