#pragma once

#include <utility>
#include <vector>

#include "engine/ops/op.h"

namespace p2o {

// The geometry that convolution and pooling share. Every list has one entry for each spatial axis.
struct Window {
  std::vector<int64_t> kernel;
  std::vector<int64_t> strides;
  std::vector<int64_t> dilations;
  std::vector<int64_t> before;  // Padding.
  std::vector<int64_t> after;
  // SAME padding that depends on a free length. `before` and `after` are then zeros.
  bool pads_at_run_time = false;

  // ONNX's kernel_shape, strides, and pads or auto_pad.
  Attributes ToAttributes() const;
  // The lengths that the dilated kernel spans.
  std::vector<int64_t> Extents() const;
  // The most by which a window can overhang the padding of an axis of this length.
  int64_t Overhang(size_t axis, Dim length) const;
};

// Reads strides, dilations, paddings and padding_algorithm. `x` has its channels first.
Window ReadWindow(const Op& op, const Value* x, std::vector<int64_t> kernel);

// Throws unless the list has `count` entries, each from `least` up to what Paddle's kernels can hold.
void RequireWithin(const std::vector<int64_t>& list, std::string_view name, size_t count, int64_t least);

// Pads the spatial axes of `x` with a constant. The amounts are 1-D.
Value* PadSpatial(Builder& b, Value* x, const IntList& before, const IntList& after, double fill);

// The padding of `x`, before and after, whether or not it is known now.
std::pair<Value*, Value*> Padding(Builder& b, Value* x, const Window& window);

// Adds, to the end of each fixed axis, the padding that Paddle's window needs if the axis is too short for
// it. graph/windows.h says when that is.
void PadShortAxes(Window& window, const Value* x);

// Where each window starts on a spatial axis of `x`, counted from the start of the padding.
Value* WindowStarts(Builder& b, Value* x, const Window& window, int64_t axis);

// The lengths, padding included, that one window for each spatial position of `x` covers.
Value* CoveredLengths(Builder& b, Value* x, const Window& window);

// True if ONNX's SAME_UPPER is safe. Where a stride skips elements, runtimes compute a negative padding.
bool FitsAutoPad(const Window& window);

}  // namespace p2o
