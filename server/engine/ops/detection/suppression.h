#pragma once

#include "engine/graph/builder.h"

namespace p2o {

// Both functions take lists of candidates: `boxes` is [lists, K, 4], and `scores` is [lists, K], falling but
// for kNoScore. They return new scores, with kNoScore for what is dropped. geometry.h explains `extra`.

struct GreedyRule {
  double threshold;  // A box that overlaps a kept one by more is dropped.
  double eta = 1;    // Scales a threshold above 0.5 whenever a box is kept.
  int extra = 0;
  int64_t enough = -1;  // Unless it is negative, the caller needs no more than this many from a list.
};
Value* SuppressGreedily(Builder& b, Value* boxes, Value* scores, const GreedyRule& rule);

struct DecayRule {
  bool is_gaussian;
  double sigma;
  double least_score;  // A decayed score must be greater.
  int extra;
  bool list_by_list;  // Loop, because all the K by K matrices together could be too large.
};
// Matrix NMS. Here kNoScore may only trail.
Value* DecayScores(Builder& b, Value* boxes, Value* scores, const DecayRule& rule);

}  // namespace p2o
