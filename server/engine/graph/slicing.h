#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "engine/graph/graph.h"

namespace p2o {

// What a Slice node does to one axis.
struct AxisSlice {
  int64_t axis;
  Dim start;
  Dim end;
  Dim step;
};

// Unset if the node's axes are known only at run time.
std::optional<std::vector<AxisSlice>> SlicedAxes(const Node& slice);

// The indices first, first + step, ... : `count` of them.
struct IndexRange {
  int64_t first;
  int64_t count;
  int64_t step;
};

// Applies ONNX's rules for negative and excessive bounds. Unset unless everything is a number.
std::optional<IndexRange> Resolve(const AxisSlice& slice, Dim length);

// True if the slice keeps every element in order, in every run.
bool KeepsAll(const AxisSlice& slice, Dim length);

}  // namespace p2o
