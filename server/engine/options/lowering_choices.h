#pragma once

// The options that decide how operators are read and lowered, which a conversion and an inspection share.

#include "engine/graph/model.h"
#include "engine/paddle/program.h"
#include "engine/paddle/untranslated.h"
#include "p2o/v1/conversion.pb.h"

namespace p2o {

// Throws if `nms`, `custom_ops` or `input_shapes` is not valid.
void ValidateLoweringChoices(const v1::ConvertOptions& options);

// Fills in the defaults of `nms` and `custom_ops`.
v1::ConvertOptions WithLoweringDefaults(v1::ConvertOptions options);

// What the program must be read with.
paddle::Untranslated CustomOperators(const v1::ConvertOptions& options);

// Cuts the program, gives it its shapes and lowers it. It warns of a choice that nothing in it was subject
// to.
void LowerAsChosen(paddle::Program& program, const v1::ConvertOptions& options, Model& model);

}  // namespace p2o
