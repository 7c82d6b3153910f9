#pragma once

#include <span>
#include <string>
#include <unordered_map>

#include "engine/ops/rank_trial.h"

namespace p2o {

// Of these squeezes of dynamic axes, the ones for which Paddle has a result at another rank than the declared
// one. Each comes with the inputs that do it, in words that complete "if ...".
std::unordered_map<const Origin*, std::string> FindOtherRanks(Model& model, std::span<Node* const> squeezes,
                                                              RankTrial& trial);

}  // namespace p2o
