#pragma once

#include <optional>

#include "engine/legalize/legalize.h"
#include "engine/paddle/program.h"
#include "engine/precision/half/half_options.h"
#include "engine/report/stages.h"

namespace p2o {

struct Translation {
  LegalModel legal;  // Finalized.
  std::optional<HalfSummary> half;
};

// The stages from a program to the graph that is written, which a conversion and an inspection share. `model`
// starts empty, and is left as it was before the opset search.
Translation Translate(paddle::Program& program, const v1::ConvertOptions& options, const Profile& profile,
                      const SimplifyOptions& simplify, const Stages& stages, Model& model);

}  // namespace p2o
