#pragma once

// The forms of the composite nodes of ops/detection/suppression.h.

#include <functional>

#include "engine/graph/builder.h"

namespace p2o {

struct GreedyRule;

// NonMaxSuppression, and an If that goes through a list again, in a Loop, if it has a box on which that
// operator and Paddle may disagree.
Values GreedyNmsWithSecondLook(const Node& node, Builder& b);
// The operator alone, whose rows may then differ from Paddle's on flat, inverted and very thin boxes.
Values GreedyNmsWithoutSecondLook(const Node& node, Builder& b);
// Only the Loop, which makes one pass for each box that it keeps.
Values GreedyNmsInLoop(const Node& node, Builder& b);

// Given a place in each list, as [lists, 1], how the box there overlaps each of its list.
using OverlapWith = std::function<Value*(Value* place)>;
// That Loop, for boxes of any kind.
Value* SuppressInTurn(Builder& b, Value* scores, const GreedyRule& rule, const OverlapWith& overlap_with);

// A Loop over the lists, if their matrices are large.
Values MatrixNmsInLittleMemory(const Node& node, Builder& b);
Values MatrixNmsAtOnce(const Node& node, Builder& b);

}  // namespace p2o
