#pragma once

#include <cstdint>
#include <string_view>

#include "engine/graph/builder.h"

namespace p2o {

// Of the nodes that hold a tensor array while it is lowered. No runtime knows them, and all are dead.
inline constexpr std::string_view kLoweringDomain = "p2o.lowering";

// A list of values that never changes. A changed copy shares nearly all of it, so each write to a long array
// costs little. The list is a range of the leaves of a tree, whose inner nodes are in the graph.
struct Elements {
  Value* tree = nullptr;
  int64_t leaves = 1;  // How many the tree has room for.
  int64_t first = 0;
  int64_t count = 0;

  Value* At(int64_t place) const;
  Values All() const;
  Elements Part(int64_t begin, int64_t end) const { return {tree, leaves, first + begin, end - begin}; }
  // A `place` of `count` appends.
  Elements With(Builder& b, int64_t place, Value* element) const;
  Elements Without(Builder& b, int64_t place) const;
};

}  // namespace p2o
