#include "engine/graph/windows.h"

#include <algorithm>

namespace p2o {

int64_t WindowAxis::Overhang(int64_t least_length) const {
  return std::clamp<int64_t>(extent - padding - least_length, 0, stride - 1);
}

std::vector<WindowAxis> WindowAxes(const Node& node) {
  if (!node.Is("Conv") && !node.Is("MaxPool") && !node.Is("AveragePool")) return {};
  const std::vector<int64_t> kernel = node.Ints("kernel_shape");
  const Value* x = node.input(0);
  if (!x->type.shape || x->rank() != std::ssize(kernel) + 2 || node.Int("ceil_mode", 0) ||
      node.String("auto_pad", "NOTSET") != "NOTSET") {
    return {};
  }
  std::vector<int64_t> strides = node.Ints("strides");
  std::vector<int64_t> dilations = node.Ints("dilations");
  std::vector<int64_t> pads = node.Ints("pads");
  strides.resize(kernel.size(), 1);
  dilations.resize(kernel.size(), 1);
  pads.resize(2 * kernel.size());
  std::vector<WindowAxis> axes(kernel.size());
  for (size_t i = 0; i < axes.size(); ++i)
    axes[i] = {(kernel[i] - 1) * dilations[i] + 1, strides[i], pads[i] + pads[axes.size() + i]};
  return axes;
}

bool MayOverhang(const Node& node) {
  const std::vector<WindowAxis> axes = WindowAxes(node);
  for (int64_t i = 0; i < std::ssize(axes); ++i) {
    if (axes[i].Overhang() > 0 && !node.input(0)->dim(2 + i).is_number()) return true;
  }
  return false;
}

}  // namespace p2o
