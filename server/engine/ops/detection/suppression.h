#pragma once

// Suppression as composite nodes, which decompose/ expands for the consumer.
//
// All take lists of candidates: `boxes` is [lists, K, 4], and `scores` is [lists, K], never rising but for
// kNoScore. They give new scores, with kNoScore for what is dropped. geometry.h explains `extra`.

#include <string_view>

#include "engine/graph/builder.h"

namespace p2o {

inline constexpr std::string_view kGreedyNms = "GreedyNms";
inline constexpr std::string_view kMatrixNms = "MatrixNms";
inline constexpr std::string_view kPolygonNms = "PolygonNms";

struct GreedyRule {
  double threshold;  // A box that overlaps a kept one by more is dropped.
  double eta = 1;    // Scales a threshold above 0.5 whenever a box is kept.
  int extra = 0;
  int64_t enough = -1;     // Unless it is negative, the caller needs no more than this many from a list.
  bool has_areas = false;  // No candidate is flat or inverted.

  bool adapts() const { return eta < 1 && threshold > 0.5; }
};
Value* SuppressGreedily(Builder& b, Value* boxes, Value* scores, const GreedyRule& rule);
// Here `boxes` is [lists, K, 2n], as in polygons.h.
Value* SuppressPolygons(Builder& b, Value* boxes, Value* scores, const GreedyRule& rule);
GreedyRule GreedyRuleOf(const Node& composite);

struct DecayRule {
  bool is_gaussian;
  double sigma;
  double least_score;  // A decayed score must be greater.
  int extra;
  bool is_large;  // All the K by K matrices together could take too much memory.
};
// Matrix NMS. Here kNoScore may only trail.
Value* DecayScores(Builder& b, Value* boxes, Value* scores, const DecayRule& rule);
DecayRule DecayRuleOf(const Node& composite);

}  // namespace p2o
