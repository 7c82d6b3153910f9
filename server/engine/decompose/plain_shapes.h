#pragma once

// For consumers that infer shapes for themselves, and lose a rank or a length that the file declares.

#include "engine/graph/builder.h"

namespace p2o {

// These two look through a Squeeze that drops whatever is 1, and so has no rank.
Values ShapeBeforeSqueeze(const Node& node, Builder& b);
Values ReshapeBeforeSqueeze(const Node& node, Builder& b);
// For an If that drops an axis of a feature map if it is 1, which only the smallest input makes it. The axis
// stays, and that input fails at run time.
Values KeepAxisOfMap(const Node& node, Builder& b);
// Whether the rank of a result is known only at run time.
bool HasVaryingRank(const Node& node);

// A constant in the place of a result that has no elements in any run, or is a sum of no products.
Values EmptyResult(const Node& node, Builder& b);
bool ReadsAlwaysEmpty(const Node& node);

// The rest are guards, as our optimiser would undo them.

// Makes each empty constant at run time. A consumer may take one for a scalar.
void ComputeEmptyConstants(Model& model);
// Does so for a Loop's operands. And a carried value whose shape changes gets a use after the loop, as a
// consumer may otherwise hold it to its first shape.
void ShowChangingShapes(Node& loop, Builder& b);

// After no passes, a Loop's stacked results are 0 long on every free axis. A consumer that takes those for
// the body's lengths drops the nodes that restore them, so each such result passes through an If.
void HideStackedLengths(Model& model);
// After no passes, a Loop's result is the value that it started with. A consumer may lose one that the body
// does not read, so an If chooses it.
void RestoreUnreadStarts(Model& model);
// Fixes the shape of each computed kernel. And the length of each shape that comes from data, and so the rank
// of what is made with it.
void DeclareShapes(Model& model);

// Expands each result of an If to its own shape. A consumer that plans memory up to the next shape that it
// cannot foresee may otherwise hand the result's memory to a later tensor too soon.
void CopyResults(Node& choice, Builder& b);

// Whether the length that this Flatten would infer is ambiguous, as the other may be 0.
bool MayFlattenNothing(const Node& flatten);
void SpellOutFlatten(Node& flatten, Builder& b);

// Whether this Reshape may give an empty tensor other lengths, at the same rank.
bool MayReshapeNothing(const Node& reshape);
void FlattenFirst(Node& reshape, Builder& b);

// Whether the shape for this ConstantOfShape or Expand holds a difference, whose lower bound may be negative.
bool MaySeemNegative(const Node& node);
void ClampShape(Node& node, Builder& b);

void DeclareBoxes(Node& pool, Builder& b);

// Whether a MatMul has fewer matrices on the left than on the right.
bool BroadcastsFirstOperand(const Node& product);
// Gives both operands one rank, which is not 3.
void RaiseOperands(Node& product, Builder& b);

// Whether this Reshape or Squeeze makes a scalar or a vector of a matrix product, by dropping axes.
bool DropsAxesOfProduct(const Node& node);
void DropAxesBySumming(Node& node, Builder& b);

// For a Transpose of a tensor that may be empty, which moves only axes of length 1.
Values EmptyTransposeByReshape(const Node& node, Builder& b);
// For arithmetic or an Expand whose result has its rank from one number, or from a constant shape.
Values WithRankOfConstant(const Node& node, Builder& b);
// For a Where whose condition is one constant.
Values ChosenByExpanding(const Node& node, Builder& b);

// For a Slice of a free axis that counts its start from the end, and its end from the start.
Values SliceFromFront(const Node& node, Builder& b);

}  // namespace p2o
