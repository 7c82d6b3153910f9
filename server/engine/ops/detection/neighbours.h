#pragma once

#include "engine/graph/builder.h"

namespace p2o {

struct ScoredBoxes {
  Value* boxes;   // [images, M, width], where the width is a number.
  Value* scores;  // [images, 1, M]
};

// The first step of locality-aware NMS. A box that overlaps the one before it by more than `threshold` joins
// it: the corners are averaged by score, and the scores add up. All but one box of a run get kNoScore.
ScoredBoxes MergeNeighbours(Builder& b, const ScoredBoxes& all, double threshold, int extra);

}  // namespace p2o
