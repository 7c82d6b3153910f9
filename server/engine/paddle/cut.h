#pragma once

// Ends a program early. What no longer reaches an output goes, inputs included.

#include <span>
#include <string>
#include <vector>

#include "engine/paddle/program.h"

namespace p2o::paddle {

struct NamedResult {
  VariableId id;
  const Operation* producer;
};

// The tensors that the main block computes, in order. A name that Paddle writes several times stands for the
// last write.
std::vector<NamedResult> ListTensors(const Program& program);

// Throws for a name that is not among them, and says which are near it.
void CutAt(Program& program, std::span<const std::string> names);

bool IsNms(const Operation& operation);

// Makes outputs of the boxes and the scores that each NMS takes. Outputs that need no NMS stay. Returns false
// if the program has none.
bool CutBeforeNms(Program& program);

}  // namespace p2o::paddle
