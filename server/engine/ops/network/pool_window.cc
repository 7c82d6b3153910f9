#include "engine/ops/network/pool_window.h"

#include <algorithm>
#include <functional>

#include "engine/base/checked_math.h"

namespace p2o {

Window ReadPoolWindow(const Op& op, const Value* x) {
  Window window = ReadWindow(op, x, op.Ints("kernel_size"));
  const bool ceil_mode = op.Bool("ceil_mode", false);
  if (window.pads_at_run_time) {
    if (!ceil_mode || FitsAutoPad(window)) return window;
    throw Unsupported("ceil_mode with SAME padding and a stride above the kernel needs fixed lengths");
  }
  for (size_t i = 0; i < window.kernel.size(); ++i) {
    const Dim length = x->dim(2 + static_cast<int64_t>(i));
    const int64_t slack = ceil_mode ? window.strides[i] - 1 : 0;
    if (!length.is_number()) {
      window.after[i] += slack;
      continue;
    }
    const int64_t room = CheckedAdd(length.value(), window.before[i] + window.after[i] - window.kernel[i]);
    const int64_t last_start = CheckedAdd(room, slack) / window.strides[i] * window.strides[i];
    window.after[i] += std::max<int64_t>(last_start - room, 0);
  }
  return window;
}

bool FitsPoolAttributes(const Window& window) {
  if (window.pads_at_run_time) return FitsAutoPad(window);
  return std::ranges::equal(window.before, window.kernel, std::less()) &&
         std::ranges::equal(window.after, window.kernel, std::less());
}

std::optional<std::vector<int64_t>> EvenKernel(const Value* x, const std::vector<int64_t>& size) {
  std::vector<int64_t> kernel;
  for (int64_t i = 0; i < std::ssize(size); ++i) {
    const Dim length = x->dim(2 + i);
    if (!length.is_number() || length.value() % size[i] != 0) return std::nullopt;
    kernel.push_back(length.value() / size[i]);
  }
  return kernel;
}

}  // namespace p2o
