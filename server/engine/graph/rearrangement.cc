#include "engine/graph/rearrangement.h"

#include <algorithm>
#include <utility>

#include "engine/base/checked_math.h"
#include "engine/graph/slicing.h"
#include "engine/graph/traits.h"

namespace p2o {
namespace {

using Indices = std::vector<int64_t>;

Indices Strides(const Indices& shape) {
  Indices strides(shape.size(), 1);
  for (auto axis = std::ssize(shape) - 1; axis > 0; --axis)
    strides[axis - 1] = CheckedMul(strides[axis], shape[axis]);
  return strides;
}

Indices Steps(int64_t first, int64_t count, int64_t step) {
  Indices steps(count);
  for (int64_t i = 0; i < count; ++i) steps[i] = first + i * step;
  return steps;
}

// Every sum of one offset from each axis, in row-major order.
Indices Combine(const std::vector<Indices>& offsets_by_axis) {
  Indices sums{0};
  for (const Indices& offsets : offsets_by_axis) {
    Indices longer;
    longer.reserve(sums.size() * offsets.size());
    for (const int64_t sum : sums) {
      for (const int64_t offset : offsets) longer.push_back(sum + offset);
    }
    sums = std::move(longer);
  }
  return sums;
}

Indices ConcatIndices(const Node& node) {
  const Indices shape = *node.output()->fixed_shape();
  const int64_t rows = CheckedProduct(std::span(shape).first(node.output()->Axis(node.Int("axis", 0))));
  Indices indices;
  for (int64_t row = 0; row < rows; ++row) {
    int64_t start = 0;
    for (const Value* input : node.inputs()) {
      const int64_t width = *input->fixed_size() / rows;
      indices.append_range(Steps(start + row * width, width, 1));
      start += rows * width;
    }
  }
  return indices;
}

// Only whole rows are folded.
std::optional<Indices> ScatterIndices(const Node& node, const Indices& shape) {
  const std::optional<Indices> rows = node.input(1)->AsInts();
  if (!rows || shape.empty() || node.input(1)->dim(-1) != 1) return std::nullopt;
  const int64_t size = CheckedProduct(shape);
  const int64_t width = size / shape.front();
  if (node.input(2)->fixed_size() != std::ssize(*rows) * width) return std::nullopt;
  Indices indices = Steps(0, size, 1);
  int64_t next = size;
  for (const int64_t row : *rows) {
    if (row < 0 || row >= shape.front()) return std::nullopt;
    for (int64_t i = 0; i < width; ++i) indices[row * width + i] = next++;
  }
  return indices;
}

}  // namespace

bool OnlyReshapes(const Node& node) { return Has(node, Trait::kReshapes); }

Values MovedOperands(const Node& node) {
  if (node.Is("Concat")) return node.inputs();
  if (node.Is("ScatterND") && node.attributes.empty()) return {node.input(0), node.input(2)};
  return Has(node, Trait::kRearranges) ? Values(node.input(0)) : Values();
}

std::optional<Indices> SourceIndices(const Node& node, size_t result) {
  const Indices from = *node.input(0)->fixed_shape();
  const Indices to = *node.output(result)->fixed_shape();
  if (CheckedProduct(to) == 0) return Indices();
  if (OnlyReshapes(node)) return Steps(0, CheckedProduct(to), 1);
  if (node.Is("Concat")) return ConcatIndices(node);
  if (node.Is("Expand")) return BroadcastIndices(from, to);
  if (node.Is("ScatterND")) return ScatterIndices(node, from);
  if (CheckedProduct(from) == 0) return std::nullopt;

  const Indices strides = Strides(from);
  std::vector<Indices> offsets(from.size());
  if (node.Is("Transpose")) {
    offsets.clear();
    for (const int64_t axis : node.Ints("perm")) offsets.push_back(Steps(0, from.at(axis), strides[axis]));
  } else if (node.Is("Tile")) {
    for (size_t axis = 0; axis < from.size(); ++axis) {
      offsets[axis].resize(to[axis]);
      for (int64_t i = 0; i < to[axis]; ++i) offsets[axis][i] = i % from[axis] * strides[axis];
    }
  } else if (node.Is("Split")) {
    const int64_t axis = node.input(0)->Axis(node.Int("axis", 0));
    int64_t first = 0;
    for (size_t i = 0; i < result; ++i) first += node.output(i)->FixedDim(axis);
    offsets[axis] = Steps(first * strides[axis], to[axis], strides[axis]);
  } else if (node.Is("Gather")) {
    const int64_t axis = node.input(0)->Axis(node.Int("axis", 0));
    std::optional<Indices> picks = node.input(1)->AsInts();
    if (!picks) return std::nullopt;
    for (int64_t& pick : *picks) {
      // An index out of range is left for run time: it may sit in a branch that is never taken.
      if (pick < -from[axis] || pick >= from[axis]) return std::nullopt;
      pick = (pick < 0 ? pick + from[axis] : pick) * strides[axis];
    }
    offsets[axis] = *std::move(picks);
  } else {
    const auto slices = SlicedAxes(node);
    if (!slices) return std::nullopt;
    for (const AxisSlice& slice : *slices) {
      const std::optional<IndexRange> range = Resolve(slice, from[slice.axis]);
      if (!range) return std::nullopt;
      const int64_t stride = strides[slice.axis];
      offsets[slice.axis] = Steps(range->first * stride, range->count, range->step * stride);
    }
  }
  // The other axes stay whole. They come last, so that one element of a long axis costs no more than itself.
  for (size_t axis = 0; axis < offsets.size(); ++axis) {
    if (offsets[axis].empty()) offsets[axis] = Steps(0, from[axis], strides[axis]);
  }
  return Combine(offsets);
}

Indices BroadcastIndices(const Indices& from, const Indices& to) {
  if (CheckedProduct(to) == 0) return {};
  Indices padded(to.size() - from.size(), 1);
  padded.append_range(from);
  const Indices strides = Strides(padded);
  std::vector<Indices> offsets;
  offsets.reserve(to.size());
  for (size_t axis = 0; axis < to.size(); ++axis) {
    offsets.push_back(Steps(0, to[axis], padded[axis] == 1 ? 0 : strides[axis]));
  }
  return Combine(offsets);
}

}  // namespace p2o
