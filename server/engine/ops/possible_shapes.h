#pragma once

// Branches and passes may give one variable different ranks. Its type then has no shape, and a note beside it
// lists the shapes that it can have.

#include <map>
#include <vector>

#include "engine/graph/builder.h"

namespace p2o {

// One shape for each rank, with -1 for a dynamic length. Empty if they are not known.
using PossibleShapes = std::map<int64_t, std::vector<int64_t>>;

PossibleShapes ShapesOf(const Value* x);
// Those of a value that is one or the other.
PossibleShapes Either(PossibleShapes a, const PossibleShapes& b);

// These do nothing for a value that has a rank.
void NoteShapes(Builder& b, Value* x, const PossibleShapes& shapes);
void NoteShapesOfBranches(Builder& b, const Values& results);

// The operand whose shape an elementwise result has, because the others are scalars. Null if there is none.
const Value* ShapeDonor(const Value* x);

// `x` as a tensor of that shape, through a node that fails at run time if it has another rank.
Value* AssumeShape(Builder& b, Value* x, const std::vector<int64_t>& lengths);
// Whether `x` has that rank in this run.
Value* HasRank(Builder& b, Value* x, int64_t rank);

}  // namespace p2o
