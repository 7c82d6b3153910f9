#pragma once

#include <memory>
#include <optional>

#include "engine/graph/model.h"
#include "engine/passes/simplify.h"
#include "engine/precision/half/half_options.h"
#include "engine/consumers/profile.h"

namespace p2o {

struct LegalModel {
  std::unique_ptr<Model> model;  // No longer in the dialect: it can only be written.
  int opset;
  std::optional<HalfSummary> half;
};

// Fits a copy of the model to `opset`, or else to the lowest higher one that works, with a warning. With
// `exact`, it throws instead, naming each operator that objects and the opset that would do. An opset that
// the target does not read gives way to the nearest that it does. The model's own quantization is expanded
// first.
LegalModel Legalize(Model& model, int opset, bool exact, const SimplifyOptions& options,
                    const Target& target = {}, const std::optional<HalfOptions>& half = {});

}  // namespace p2o
