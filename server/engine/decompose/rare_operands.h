#pragma once

// Operators whose kernels are right for the usual operands only.

#include "engine/graph/builder.h"

namespace p2o {

// Whether its first operand is computed from constants alone.
bool TakesConstantExpression(const Node& node);

// For Greater and GreaterOrEqual of reals, which may be true for NaN.
Values AsLess(const Node& node, Builder& b);
// For a Max or Min that keeps only the NaN of its last operand.
Values BoundFirst(const Node& node, Builder& b);
// For a Cast to bool, which may keep only the lowest byte of a whole part.
Values CompareWithZero(const Node& node, Builder& b);
// A slope for the last axis gets all the axes, so that it cannot be taken for one of channels.
Values SlopeOfFullRank(const Node& node, Builder& b);
// For an LRN whose bias would lose its fraction.
Values BiasOfOne(const Node& node, Builder& b);
// For a Gather that repeats the only element of an axis.
Values GatherByExpanding(const Node& node, Builder& b);
// A clip that changes nothing keeps a recurrent layer from its fast kernel.
Values ClipAtLargest(const Node& node, Builder& b);
// For a Cast that brings reals back from int64, whose range a consumer may lack.
Values WholePartOfReals(const Node& node, Builder& b);
// For an Abs that may be dropped. It stays, for the sign of 0.
Values AbsBySelecting(const Node& node, Builder& b);
// For a Unique that keeps the order in which its elements come.
Values UniqueBySorting(const Node& node, Builder& b);

// Whether this node's int64 operand follows from constants alone.
bool ReadsUnfoldedIntegers(const Node& node);

// The rest are guards.

// Whether this Range of integers may have its limit behind its start, and so no elements.
bool MayRunBackwards(const Node& range);
void EndAtStart(Node& range, Builder& b);

// Gives Unique one element in the place of none, and drops it from the results.
void NeverUniqueOfNothing(Node& unique, Builder& b);

// For a GatherElements whose data must be no longer than its indices on the other axes.
void CutToIndices(Node& gather, Builder& b);

// Whether this ReduceMean takes one axis off a Pow.
bool DropsAxisOfPowers(const Node& mean);
void MeanBySumming(Node& mean, Builder& b);

// Whether this Softmax may be attention over no keys. Where they are as many as the queries, nothing is
// asked.
bool MayWeighNothing(const Node& softmax);
void ReshapeToItself(Node& node, Builder& b);

// Whether this Add gives a Log the sum of an Exp and a constant.
bool IsInSoftplus(const Node& sum);
void SubtractNegative(Node& sum, Builder& b);

bool RoundsToBfloat16(const Node& cast);
void RoundBeforeCast(Node& cast, Builder& b);

// For a NonMaxSuppression that also suppresses at an overlap equal to its threshold.
void RaiseThreshold(Node& suppression, Builder& b);

}  // namespace p2o
