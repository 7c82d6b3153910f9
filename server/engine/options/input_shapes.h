#pragma once

#include "engine/graph/model.h"
#include "engine/ops/lowering_options.h"
#include "engine/paddle/program.h"

namespace p2o {

namespace v1 {
class ConvertOptions;
}

// Throws if no model could take the options' `input_shapes`.
void ValidateInputShapes(const v1::ConvertOptions& options);

// Gives the program's inputs those shapes, and lowers it. Shapes that it cannot take are refused, with the
// operator that objects. `declared_inputs` include those that a cut has dropped, which may still be named.
void LowerWithInputShapes(paddle::Program& program, const v1::ConvertOptions& options,
                          const std::vector<paddle::VariableId>& declared_inputs, LoweringOptions lowering,
                          Model& model);

}  // namespace p2o
