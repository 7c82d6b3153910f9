#include <array>

#include "engine/paddle/legacy/rows.h"

namespace p2o::paddle {
namespace {

// These operators change their result only in part, so they also read it.
void ReadsArray(Operation& operation) {
  if (!operation.outputs.empty()) operation.inputs.push_back({"array", operation.outputs.front().variables});
}

void ReadsResults(Operation& operation) {
  if (!operation.outputs.empty()) operation.inputs.push_back({"before", operation.outputs.front().variables});
}

constexpr auto kRows = std::to_array<LegacyRow>({
    // The reader itself translates these two. The rows list them among the supported operators.
    {"conditional_block", "if"},
    {"while"},

    {"lod_array_length", "array_length"},
    {"read_from_array", "array_read", "X:array"},
    {"select_input"},
    {"select_output", "", "", "", ReadsResults},
    {"tensor_array_to_tensor", "array_to_tensor", "", "Out OutIndex"},
    {"write_to_array", "array_write", "", "", ReadsArray},
});

}  // namespace

LegacyRows ControlFlowRows() { return kRows; }

}  // namespace p2o::paddle
