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

struct RefitOptions {
  std::vector<std::string> only;  // Globs. If there are any, just the tensors that they match are taken.
  bool same_layer_order = false;  // The caller vouches for the layers' numbers.
};

// Weights of one shape that the checkpoint seems to lack, and its tensors of that shape that nothing takes.
struct Leftovers {
  std::vector<paddle::VariableId> weights;
  std::vector<const Entry*> entries;
};

struct Refit {
  std::map<paddle::VariableId, Tensor> weights;
  bool is_complete = true;  // No output depends on a weight of the export.
  std::vector<Leftovers> leftovers;
  std::vector<Problem> warnings;
};

// `structured_names` is empty if the export has none. Throws, with every parameter that is missing, ambiguous
// or of another type or shape.
Refit MatchWeights(const paddle::Program& program, const Checkpoint& checkpoint,
                   const StructuredNames& structured_names, const RefitOptions& options,
                   const std::stop_token& stop);

// Throws if a leftover tensor may be the newer value of a weight. `program` has the export's weights.
void RequireNoStaleWeights(const paddle::Program& program, std::span<const Leftovers> leftovers,
                           const std::stop_token& stop);

}  // namespace p2o::checkpoint
