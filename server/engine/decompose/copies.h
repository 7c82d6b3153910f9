#pragma once

// Copies that change no value, but keep a runtime from fusing two nodes or from sharing their memory. Nothing
// may simplify the graph afterwards.

#include "engine/graph/builder.h"

namespace p2o {

// Puts an Identity on each operand that another node computes.
void CopyOperands(Node& node, Builder& b);
// Also if it is a constant.
void CopySecondOperand(Node& node, Builder& b);

// Puts one on each value that a body reads from outside or gives back, and on each output of the model that
// a node also reads or a Loop gives.
void CopyAtBorders(Model& model);

// Gives each operand of a Loop memory of its own, through nodes that are equal to no others.
void CopyIntoLoops(Model& model);

}  // namespace p2o
