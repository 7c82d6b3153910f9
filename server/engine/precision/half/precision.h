#pragma once

#include <vector>

#include "engine/graph/model.h"
#include "engine/precision/half/flow.h"
#include "engine/precision/half/half_options.h"
#include "engine/precision/half/half_tensors.h"

namespace p2o {

// Decides, for each step of the model's float32 tensors, whether it becomes float16. It changes nothing in
// the graph, so `verify --half` can ask the same of a finished file. It warns of a name to keep that matches
// nothing.
std::vector<Step> ChoosePrecisions(Model& model, int opset, const HalfOptions& options);
// The same, for a caller that will ask about the weights too.
std::vector<Step> ChoosePrecisions(Model& model, int opset, const HalfOptions& options, HalfSurveys& surveys);

}  // namespace p2o
