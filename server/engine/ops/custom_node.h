#pragma once

#include "engine/ops/scope.h"

namespace p2o {

// Emits an untranslated operation as one node. Its operands and results are laid out flat in the file's
// order, and its results have the types that the file declares.
Values LowerAsCustomNode(const paddle::Operation& operation, const CustomNode& node, Scope& scope);

}  // namespace p2o
