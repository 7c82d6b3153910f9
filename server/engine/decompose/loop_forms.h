#pragma once

// Other forms of a Loop. Each edits its node, whose body stays where it is, and may leave unused nodes.

#include "engine/graph/builder.h"

namespace p2o {

// The results that stack what each pass gives.
std::span<Value* const> StackedResults(const Node& loop);
// False if the loop always makes as many passes as its count says.
bool MayEndEarly(const Node& loop);
// Whether a value follows from constants, shapes and the model's integer inputs alone.
bool FollowsFromShapes(const Value* x);

// Gives a loop the count that its condition implies, such as `i < n` for an `i` that goes up in equal steps.
// If more can end the loop, its stacked results are cut to the passes made, whatever length they come with.
// A loop that stacks nothing gets only a count that is exact and follows from shapes.
void CountPasses(Node& loop, Builder& b);
// Leaves out a condition that is always true.
void DropCondition(Node& loop, Builder& b);
// Without a count, the body gets the pass's number as a carried value.
void CarryPassNumber(Node& loop, Builder& b);

// Reshapes the pass's number to the scalar that it should be.
void ReshapePassNumber(Node& loop, Builder& b);
// Never stacks an empty tensor. The loop must make a pass.
void StackOnlyElements(Node& loop, Builder& b);

}  // namespace p2o
