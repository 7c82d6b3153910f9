#pragma once

// Gives an exported graph the weights of a later checkpoint.
//
// The graph knows parameter names (linear_0.w_0), and a state dict structured ones (head.weight). The
// export's .pdiparams.info connects the two for certain. Without it there is only the checkpoint's own table,
// whose parameter names count the layers that its process built, and so shift if that built any more.

#include <map>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "engine/checkpoint/checkpoint.h"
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
                   const std::map<std::string, std::string>& structured_names,
                   std::span<const std::string> only, const std::stop_token& stop);

}  // namespace p2o::checkpoint
