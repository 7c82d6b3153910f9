#pragma once

#include "engine/ops/rank_trial.h"

namespace p2o {

// ONNX's Loop carries one rank, so a number that a pass would turn into a tensor has its axes from the start.
// This warns where no pass need do so, and a result can then tell.
void WarnOfRaisedRanks(Model& model, RankTrial& trial, const paddle::Program& program);

}  // namespace p2o
