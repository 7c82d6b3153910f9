#include "engine/ops/sequence/decoded_lengths.h"

#include <unordered_map>
#include <unordered_set>

namespace p2o {
namespace {

using paddle::VariableId;

// The counts of each variable that holds decoded tokens.
std::unordered_map<VariableId, VariableId> FindDecoded(const paddle::Block& block) {
  std::unordered_map<VariableId, VariableId> counts;
  for (const paddle::Operation& operation : block.operations) {
    if (operation.outputs.empty() || operation.outputs.front().variables.size() != 1) continue;
    const VariableId result = operation.outputs.front().variables.front();
    const paddle::Port& last = operation.outputs.back();
    const paddle::Port* x = operation.FindInput("x");
    const bool keeps_lod =
        operation.type == "assign" || operation.type == "cast" || operation.type == "scale";
    if (operation.type == "ctc_align" && last.name == "counts" && last.variables.size() == 1) {
      counts.emplace(result, last.variables.front());
    } else if (keeps_lod && x && counts.contains(x->variables.front())) {
      counts.emplace(result, counts.at(x->variables.front()));
    }
  }
  return counts;
}

}  // namespace

std::vector<std::string> ExposeDecodedLengths(paddle::Program& program) {
  const auto counts = FindDecoded(program.main);
  if (counts.empty()) return {};
  std::unordered_set<std::string> taken(program.output_names.begin(), program.output_names.end());
  std::vector<std::string> names;
  for (size_t i = 0; i < program.output_names.size(); ++i) {
    const auto found = counts.find(program.main.results[i]);
    std::string name = program.output_names[i] + "_lengths";
    if (found == counts.end() || !taken.insert(name).second) continue;
    program.variables[found->second].is_used = true;
    program.main.results.push_back(found->second);
    names.push_back(std::move(name));
  }
  program.output_names.append_range(names);
  return names;
}

void DropLoneLengths(Model& model, std::span<const std::string> names) {
  if (names.empty()) return;
  const std::unordered_set<std::string> added(names.begin(), names.end());
  const Values all = model.graph().outputs();
  Values outputs;
  std::vector<std::string> output_names;
  for (size_t i = 0; i < all.size(); ++i) {
    if (added.contains(model.output_names[i]) && all[i]->fixed_size() == 1) continue;
    outputs.push_back(all[i]);
    output_names.push_back(model.output_names[i]);
  }
  model.graph().end().SetInputs(outputs);
  model.output_names = std::move(output_names);
}

}  // namespace p2o
