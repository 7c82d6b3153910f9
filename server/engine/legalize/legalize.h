#pragma once

#include <memory>

#include "engine/consumers/profile.h"
#include "engine/graph/model.h"
#include "engine/passes/simplify.h"

namespace p2o {

// Still in the dialect, but with only such nodes as the opset can spell. They have their names.
struct LegalModel {
  std::unique_ptr<Model> model;
  int opset;
};

// Fits a copy of the model to `opset`, or else to the lowest higher one that works, with a warning. With
// `exact`, it throws instead, naming each operator that objects and the opset that would do. An opset that
// the consumer does not read gives way to the nearest that it does.
LegalModel Legalize(Model& model, int opset, bool exact, const SimplifyOptions& options,
                    const Profile& profile);

// Adds the consumer's guards, raises its objections, and spells each node as the opset does. The model can
// then only be written.
void Finalize(const LegalModel& legal, const SimplifyOptions& options, const Profile& profile);

}  // namespace p2o
