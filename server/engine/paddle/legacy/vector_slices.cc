#include "engine/paddle/legacy/vector_slices.h"

#include <optional>
#include <variant>
#include <vector>

namespace p2o::paddle {
namespace {

struct Survey {
  std::vector<Operation*> slices;
  std::vector<int64_t> writes;  // By storage.
};

void Walk(Block& block, const Program& program, Survey& survey) {
  for (Operation& operation : block.operations) {
    if (operation.type == "slice") survey.slices.push_back(&operation);
    for (Block& inner : operation.blocks) Walk(inner, program, survey);
    for (const Port& port : operation.outputs) {
      for (const VariableId id : port.variables) ++survey.writes[program.variables[id].storage];
    }
  }
}

// No file notes the flag, but the shape that Paddle stored for such a slice shows it. A buffer that is
// written twice has the shape of only one of its values.
std::optional<bool> GaveVector(const Operation& slice, const Program& program, const Survey& survey) {
  const Attribute* attribute = slice.FindAttribute("decrease_axis");
  const auto* dropped = attribute ? std::get_if<std::vector<int64_t>>(&attribute->value) : nullptr;
  const Port* input = slice.FindInput("input");
  if (!dropped || dropped->empty() || !input || slice.outputs.empty() || slice.outputs[0].variables.empty())
    return std::nullopt;
  const Variable& x = program.variables[input->variables.front()];
  const Variable& out = program.variables[slice.outputs[0].variables.front()];
  if (!x.shape || x.shape->size() != dropped->size() || !out.shape) return std::nullopt;
  if (survey.writes[x.storage] > 1 || survey.writes[out.storage] > 1) return std::nullopt;
  return !out.shape->empty();
}

}  // namespace

void MarkVectorSlices(Program& program, Release writer) {
  if (writer < kPaddle25 || writer >= kPaddle30Beta) return;
  Survey survey{.writes = std::vector<int64_t>(program.variables.size())};
  Walk(program.main, program, survey);
  std::optional<bool> is_set;
  for (const Operation* slice : survey.slices) {
    if (!is_set) is_set = GaveVector(*slice, program, survey);
  }
  if (!is_set.value_or(writer < kPaddle26)) return;
  for (Operation* slice : survey.slices) slice->Set("scalar_is_vector", int64_t{1});
}

}  // namespace p2o::paddle
