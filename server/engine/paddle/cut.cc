#include "engine/paddle/cut.h"

#include <algorithm>
#include <array>
#include <functional>
#include <unordered_map>
#include <unordered_set>

#include "engine/base/error.h"
#include "engine/base/mention.h"
#include "engine/base/nearest.h"
#include "engine/paddle/loops.h"
#include "engine/paddle/prune.h"

namespace p2o::paddle {
namespace {

void ForEachResult(const Operation& operation, const std::function<void(VariableId)>& visit) {
  for (const Port& port : operation.outputs) std::ranges::for_each(port.variables, visit);
}

// True if it holds for the operation, or for one in its blocks.
bool AnyWithin(const Operation& operation, const std::function<bool(const Operation&)>& holds) {
  return holds(operation) || std::ranges::any_of(operation.blocks, [&](const Block& block) {
           return std::ranges::any_of(block.operations,
                                      [&](const Operation& inner) { return AnyWithin(inner, holds); });
         });
}

void EndAt(Program& program, std::vector<VariableId> results, std::vector<std::string> names) {
  program.main.results = std::move(results);
  program.output_names = std::move(names);
  for (Variable& variable : program.variables) variable.is_used = false;
  Prune(program);
  AnnotateLoops(program);
  std::erase_if(program.main.arguments, [&](VariableId id) { return !program.variables[id].is_used; });
}

Error UnknownTensor(const Program& program, const std::vector<std::string>& unknown) {
  std::vector<std::string> names;
  for (const NamedResult& tensor : ListTensors(program)) names.push_back(program.variables[tensor.id].name);
  std::vector<Problem> problems;
  for (const std::string& name : std::span(unknown).first(std::min<size_t>(unknown.size(), 20))) {
    const auto same = std::ranges::find(program.variables, name, &Variable::name);
    if (same != program.variables.end() && same->depth > 0) {
      problems.push_back({Reason::kUnknownName,
                          Format("the tensor {} lies inside a branch or a loop", Quoted(name)),
                          Format("Cut before or after that. An inspection with {} lists the places.",
                                 Mention(Option::kListTensors))});
    } else {
      problems.push_back({Reason::kUnknownName, Format("the model computes no tensor {}", Quoted(name)),
                          Format("Did you mean {}? An inspection with {} lists them all.",
                                 NearestNames(name, names), Mention(Option::kListTensors))});
    }
  }
  return Error(std::move(problems));
}

Error CannotLeaveOut(const Operation& operation, std::string_view why) {
  return Error({{.reason = Reason::kNmsNotLast,
                 .message = Format("the NMS cannot be left out, because {}", why),
                 .remedy = Format("Choose the tensors with {} instead. An inspection with {} lists them.",
                                  Mention(Option::kOutputs), Mention(Option::kListTensors)),
                 .op = Printable(operation.ShownType()),
                 .count = 1}});
}

VariableId NmsOperand(const Program& program, const Operation& nms, std::string_view name) {
  const Port* port = nms.FindInput(name);
  if (!port) throw MalformedGraph(Format("{} has no {}", Printable(nms.source_type), name));
  const Variable& operand = program.variables[port->variables.front()];
  if (operand.shape && operand.shape->size() != 3)
    throw CannotLeaveOut(nms, "it takes a list of regions, with a box for each class, rather than [N, M, 4]");
  return port->variables.front();
}

}  // namespace

std::vector<NamedResult> ListTensors(const Program& program) {
  std::vector<NamedResult> all;
  std::unordered_map<std::string_view, VariableId> last;
  for (const Operation& operation : program.main.operations) {
    ForEachResult(operation, [&](VariableId id) {
      const Variable& variable = program.variables[id];
      if (!variable.is_used || variable.is_array || variable.name.empty()) return;
      all.push_back({id, &operation});
      last[variable.name] = id;
    });
  }
  std::erase_if(
      all, [&](const NamedResult& tensor) { return last[program.variables[tensor.id].name] != tensor.id; });
  return all;
}

void CutAt(Program& program, std::span<const std::string> names) {
  std::unordered_map<std::string_view, VariableId> ids;
  const auto offer = [&](VariableId id) { ids[program.variables[id].name] = id; };
  // Later ones win. Results that the model itself never reads, such as topk's indices, can be had too.
  std::ranges::for_each(program.main.arguments, offer);
  for (const Operation& operation : program.main.operations) ForEachResult(operation, offer);
  for (const NamedResult& tensor : ListTensors(program)) offer(tensor.id);
  for (size_t i = 0; i < program.output_names.size(); ++i)
    ids[program.output_names[i]] = program.main.results[i];

  std::vector<VariableId> results;
  std::vector<std::string> found;
  std::vector<std::string> unknown;
  std::unordered_set<std::string_view> seen;
  for (const std::string& name : names) {
    if (!seen.insert(name).second) continue;
    const auto id = ids.find(name);
    (id == ids.end() ? unknown : found).push_back(name);
    if (id != ids.end()) results.push_back(id->second);
  }
  if (!unknown.empty()) throw UnknownTensor(program, unknown);
  EndAt(program, std::move(results), std::move(found));
}

bool IsNms(const Operation& operation) {
  return operation.type == "multiclass_nms3" || operation.type == "matrix_nms";
}

bool CutBeforeNms(Program& program) {
  std::vector<VariableId> results;
  std::vector<std::string> names;
  std::unordered_set<VariableId> suppressed;  // What depends on an NMS.
  const auto any_suppressed = [&](const std::vector<VariableId>& ids) {
    return std::ranges::any_of(ids, [&](VariableId id) { return suppressed.contains(id); });
  };
  const auto reads_suppressed = [&](const Operation& operation) {
    return std::ranges::any_of(operation.inputs, any_suppressed, &Port::variables) ||
           std::ranges::any_of(operation.blocks, any_suppressed, &Block::results);
  };
  for (const Operation& operation : program.main.operations) {
    if (!AnyWithin(operation, reads_suppressed)) {
      if (!AnyWithin(operation, IsNms)) continue;
      if (!IsNms(operation)) throw CannotLeaveOut(operation, "it lies inside a branch or a loop");
      const std::string suffix = results.empty() ? "" : Format("_{}", results.size() / 2);
      results.append_range(
          std::array{NmsOperand(program, operation, "bboxes"), NmsOperand(program, operation, "scores")});
      names.append_range(std::array{"boxes" + suffix, "scores" + suffix});
    }
    ForEachResult(operation, [&](VariableId id) { suppressed.insert(id); });
  }
  if (results.empty()) return false;
  for (size_t i = 0; i < program.main.results.size(); ++i) {
    if (suppressed.contains(program.main.results[i])) continue;
    results.push_back(program.main.results[i]);
    names.push_back(program.output_names[i]);
  }
  EndAt(program, std::move(results), std::move(names));
  return true;
}

}  // namespace p2o::paddle
