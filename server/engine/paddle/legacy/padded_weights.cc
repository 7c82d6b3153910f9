#include "engine/paddle/legacy/padded_weights.h"

#include <span>

namespace p2o::paddle {
namespace {

constexpr int64_t kPadding = 4;

// -1 unless the file gives the lengths from `first_axis` on.
int64_t PaddedWidth(const Variable& matrix, int64_t first_axis) {
  if (!matrix.shape || first_axis < 0 || first_axis >= std::ssize(*matrix.shape)) return -1;
  int64_t width = 1;
  for (const int64_t length : std::span(*matrix.shape).subspan(first_axis)) {
    if (length <= 0 || length > INT32_MAX / width) return -1;
    width *= length;
  }
  return width + kPadding;
}

}  // namespace

void DeclarePaddedWeights(const Block& block, Program& program) {
  for (const Operation& operation : block.operations) {
    for (const Block& inner : operation.blocks) DeclarePaddedWeights(inner, program);
    if (operation.type != "fc" || operation.outputs.empty() || operation.outputs[0].variables.empty())
      continue;
    const Port* input = operation.FindInput("input");
    const Port* matrix = operation.FindInput("w");
    const Attribute* columns = operation.FindAttribute("in_num_col_dims");
    const auto* axis = columns ? std::get_if<int64_t>(&columns->value) : nullptr;
    if (!input || !matrix || !axis) continue;
    Variable& weight = program.variables[matrix->variables.front()];
    if (weight.shape) continue;
    weight.dtype = DType::kFloat32;
    weight.shape = {PaddedWidth(program.variables[input->variables.front()], *axis),
                    PaddedWidth(program.variables[operation.outputs[0].variables.front()], *axis)};
  }
}

}  // namespace p2o::paddle
