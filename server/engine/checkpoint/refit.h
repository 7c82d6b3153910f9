#pragma once

// Gives an exported graph the weights of a later checkpoint.

#include <map>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "engine/checkpoint/checkpoint.h"
#include "engine/checkpoint/parameter_lookup.h"
#include "engine/paddle/program.h"

namespace p2o::checkpoint {

struct Refit {
  std::map<paddle::VariableId, Tensor> weights;
  bool is_complete = true;  // No output depends on a weight of the export.
  std::vector<Problem> warnings;
};

// `structured_names` is empty if the export has none. With globs in `only`, just the tensors that they match
// are taken. Throws, with every parameter that is missing, ambiguous or of another type or shape.
Refit MatchWeights(const paddle::Program& program, const Checkpoint& checkpoint,
                   const StructuredNames& structured_names, std::span<const std::string> only,
                   const std::stop_token& stop);

}  // namespace p2o::checkpoint
