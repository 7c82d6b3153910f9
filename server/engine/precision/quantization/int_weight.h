#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/graph/builder.h"

namespace p2o {

// A weight as int8, and what one unit of it stands for.
struct IntWeight {
  Tensor integers;
  std::vector<double> steps;  // One, or one for each index on `axis`.
  std::optional<int64_t> axis;
  std::string name;
};

// Rewrites each composite node on a constant as an IntWeight if it can, which the functions below rely on.
void PackWeights(Model& model);

std::optional<IntWeight> IntWeightOf(const Value* value);
// The composite node that IntWeightOf reads.
Value* EmitWeight(Builder& b, const IntWeight& weight);

// The values that it stands for, lazily, as float32.
Tensor RealsOf(const IntWeight& weight);

// The same values, with positive steps of at least `least`, which is empty or has one number for each step.
// Only a channel whose step has to grow is rounded again.
IntWeight WithPositiveSteps(IntWeight weight, std::span<const double> least = {});

// With one step for each index on `axis`. Unset if its steps lie along another axis.
std::optional<IntWeight> PerChannel(IntWeight weight, int64_t axis);

}  // namespace p2o
