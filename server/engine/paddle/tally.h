#pragma once

// The limits on a graph file, which docs/limits.md lists. All of these throw past one.

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "engine/base/error.h"
#include "engine/base/limits.h"

namespace p2o::paddle {

// What is counted over the whole graph.
enum class Total : uint8_t {
  kOperators,
  kOperands,
  kVariables,
  kBlocks,
  kAttributes,
  kListItems,
  kJsonValues
};

class Tally {
 public:
  explicit Tally(const Limits& limits);

  void Add(Total total, int64_t count = 1) {
    int64_t& left = left_[std::to_underlying(total)];
    if (count > left) Refuse(total);
    left -= count;
  }

 private:
  [[noreturn]] void Refuse(Total total) const;

  std::array<int64_t, 7> most_;
  std::array<int64_t, 7> left_;
};

// What is measured of each thing that a graph holds.
enum class Extent : uint8_t {
  kRank,
  kVariableName,
  kOtherName,  // Of an operator, a port or an attribute.
  kText,
  kArguments,  // One operator's attributes and named ports.
  kJsonDepth,
};

int64_t Most(Extent extent);
Error Exceeded(Extent extent);
void RequireWithin(Extent extent, size_t size);

}  // namespace p2o::paddle
