#pragma once

// Paddle keeps the boxes of all images in one table, beside a count of rows for each image. Work that is done
// image by image uses a rectangle instead, in which a score of kNoScore marks an empty place.

#include <limits>
#include <string_view>

#include "engine/ops/op.h"

namespace p2o {

inline constexpr double kNoScore = -std::numeric_limits<double>::infinity();

// The counts in the argument `name`, as int64. Without it, `table` is a LoD input, which is one sequence.
Value* ReadCounts(const Op& op, Builder& b, std::string_view name, Value* table);
// The image of each row of `table`.
Value* ImageOfEachRow(Builder& b, Value* counts, Value* table);
// How many of `images` name each of the images that `counts` has, as int32.
Value* CountByImage(Builder& b, Value* images, Value* counts);
// How many flags are set along the last axis.
Value* CountSet(Builder& b, Value* flags, DType dtype);

// The last axis's length, as 1-D, or `limit` if that is smaller and not negative.
Value* AtMost(Builder& b, Value* x, int64_t limit);

// The composite node of StablyLargest, which decompose/ranking.h expands for the consumer.
inline constexpr std::string_view kStableTopK = "StableTopK";

struct Ranking {
  Value* values;
  Value* places;
};
// The first `count` of the last axis, in order. Equal elements may come in any order.
Ranking Largest(Builder& b, Value* x, Value* count);
// Here they keep theirs.
Ranking StablyLargest(Builder& b, Value* x, Value* count);
// The places that put the last axis in rising order. Equal elements may come in any order.
Value* RisingOrder(Builder& b, Value* x);
// The elements of `x` at `places`, along the last axis.
Value* Pick(Builder& b, Value* x, Value* places);
// `places` count along axis 1 of `x`. Gives the same elements' rows once the first two axes are merged.
Value* FlatPlaces(Builder& b, Value* places, Value* x);
// The entries of `x` where `flags`, which has its leading axes, is set. Those axes become one.
Value* WhereSet(Builder& b, Value* x, Value* flags);

}  // namespace p2o
