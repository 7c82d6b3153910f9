#pragma once

#include <optional>
#include <vector>

#include "engine/graph/builder.h"

namespace p2o {

// A float32 node that computes scale * x + shift, with constants that vary at most along one axis.
struct ChannelAffine {
  Value* x;
  // One number for each channel.
  std::vector<double> scale;
  std::vector<double> shift;

  bool scales() const;
  bool shifts() const;
};

// The operand that such a node would have as `x`, or null. This is cheap, and reads no weight.
Value* AffineOperand(const Node& node);

// Unset unless the node is a BatchNormalization, or Add, Sub, Mul or Div with a constant, that varies only
// along `axis`, whose length is fixed, and by finite amounts.
std::optional<ChannelAffine> AsChannelAffine(const Node& node, int64_t axis);

// A constant operand with one number for each of `channels`, or else `fill` for each if it is absent.
std::optional<std::vector<double>> ChannelValues(const Value* operand, int64_t channels, double fill);

// True if a changed copy of the weight can take its place without making the file larger.
bool IsOwnWeight(const Value* weight);

// A float32 vector that is held in memory, named as `like` is, if that is given. The caller has reserved the
// memory.
Value* HeldVector(Builder& b, const std::vector<double>& numbers, const Value* like);

}  // namespace p2o
