#include "engine/graph/slicing.h"

#include <algorithm>

#include "engine/base/error.h"
#include "engine/base/limits.h"

namespace p2o {

std::optional<std::vector<AxisSlice>> SlicedAxes(const Node& slice) {
  const Value* axes = slice.input(3);
  const std::optional<int64_t> count = slice.input(1)->fixed_size();
  if (!slice.input(0)->type.shape || !count || *count > kMaxRank || (axes && !axes->constant))
    return std::nullopt;
  const auto element = [&](size_t slot, int64_t i, Dim absent) {
    const Value* list = slice.input(slot);
    if (!list) return absent;
    if (!list->elements) return Dim();
    if (std::ssize(*list->elements) != *count) throw MalformedGraph("the bounds of a slice differ in length");
    return (*list->elements)[i];
  };
  std::vector<AxisSlice> slices;
  slices.reserve(*count);
  for (int64_t i = 0; i < *count; ++i) {
    const int64_t axis = slice.input(0)->Axis(element(3, i, i).value());
    if (std::ranges::contains(slices, axis, &AxisSlice::axis))
      throw MalformedGraph("a slice repeats an axis");
    slices.push_back({axis, element(1, i, {}), element(2, i, {}), element(4, i, 1)});
    if (slices.back().step == 0) throw MalformedGraph("a slice has a step of 0");
  }
  return slices;
}

std::optional<IndexRange> Resolve(const AxisSlice& slice, Dim length) {
  if (!length.is_number() || !slice.start.is_number() || !slice.end.is_number() || !slice.step.is_number()) {
    return std::nullopt;
  }
  const int64_t size = length.value();
  if (size == 0) return IndexRange{0, 0, 1};
  const int64_t step = std::clamp(slice.step.value(), -size, size);
  const auto from_front = [&](Dim index) { return index.value() < 0 ? index.value() + size : index.value(); };
  const int64_t last = step > 0 ? size : size - 1;
  const int64_t first = std::clamp<int64_t>(from_front(slice.start), 0, last);
  const int64_t end = std::clamp<int64_t>(from_front(slice.end), step > 0 ? 0 : -1, last);
  const int64_t distance = step > 0 ? end - first : first - end;
  return IndexRange{first, distance <= 0 ? 0 : (distance - 1) / std::abs(step) + 1, step};
}

bool KeepsAll(const AxisSlice& slice, Dim length) {
  if (slice.step != 1) return false;
  if (const auto range = Resolve(slice, length)) return length == range->count;
  // Paddle writes INT32_MAX for "to the end". A greater end is a real one, until no memory holds that much.
  constexpr int64_t kBeyondMemory = int64_t{1} << 48;
  return slice.start == 0 && (slice.end == length || slice.end == INT32_MAX ||
                              (slice.end.is_number() && slice.end.value() >= kBeyondMemory));
}

}  // namespace p2o
