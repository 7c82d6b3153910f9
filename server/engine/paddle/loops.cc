#include "engine/paddle/loops.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>
#include <utility>

namespace p2o::paddle {
namespace {

using Ids = std::vector<VariableId>;

// What the assignments of a block are copies of.
class Copies {
 public:
  explicit Copies(const Block& block) {
    for (const Operation& operation : block.operations) {
      const Port* from = operation.FindInput("x");
      if (operation.type != "assign" || !from || operation.outputs.empty()) continue;
      const VariableId original = Original(from->variables.front());
      for (const VariableId to : operation.outputs.front().variables) originals_[to] = original;
    }
  }

  VariableId Original(VariableId id) const {
    const auto found = originals_.find(id);
    return found == originals_.end() ? id : found->second;
  }

 private:
  std::unordered_map<VariableId, VariableId> originals_;
};

// Adds to `before` the assignments that take the place of what the loop no longer carries.
void Hoist(Operation& loop, std::vector<Operation>& before) {
  Block& body = loop.blocks.front();
  const Copies copies(body);
  Ids& initial = std::ranges::find(loop.inputs, "init", &Port::name)->variables;
  Ids& results = loop.outputs.front().variables;
  constexpr VariableId kGone = UINT32_MAX;
  for (auto i = std::ssize(initial) - 1; i >= 0; --i) {
    if (copies.Original(body.results[i + 1]) != body.arguments[i]) continue;
    before.push_back(Assignment(initial[i], body.arguments[i]));
    before.push_back(Assignment(initial[i], results[i]));
    initial[i] = results[i] = body.arguments[i] = body.results[i + 1] = kGone;
  }
  for (Ids* ids : {&initial, &results, &body.arguments, &body.results}) std::erase(*ids, kGone);
}

void NoteStackedArrays(Block& block) {
  const Copies copies(block);
  std::unordered_set<VariableId> stacked;
  for (const Operation& operation : block.operations) {
    const Attribute* stacks =
        operation.type == "array_to_tensor" ? operation.FindAttribute("use_stack") : nullptr;
    const Port* array = operation.FindInput("x");
    if (stacks && array && stacks->value == AttributeValue(int64_t{1}))
      stacked.insert(copies.Original(array->variables.front()));
  }
  for (Operation& operation : block.operations) {
    for (Block& inner : operation.blocks) NoteStackedArrays(inner);
    if (operation.type != "while") continue;
    const Ids& results = operation.outputs.front().variables;
    std::vector<int64_t> places;
    for (int64_t i = 0; i < std::ssize(results); ++i) {
      if (stacked.contains(results[i])) places.push_back(i);
    }
    operation.Set("stacked_results", std::move(places));
  }
}

// A placeholder is a scalar that the file declares with axes. In the old format so is a Python number that a
// pass replaces with a tensor, but only `assign` writes to one of those.
class Placeholders {
 public:
  explicit Placeholders(const Program& program) : program_(program) {}

  void Note(Block& block) {
    for (Operation& operation : block.operations) {
      for (Block& inner : operation.blocks) Note(inner);
      if (operation.type == "while") NoteLoop(operation);
      if (!operation.blocks.empty() || operation.type == "assign") continue;
      for (const Port& port : operation.outputs) {
        for (const VariableId id : port.variables) NoteWrite(operation, id);
      }
    }
  }

 private:
  void NoteWrite(const Operation& operation, VariableId id) {
    const Variable& variable = program_.variables[id];
    const Attribute* shape = operation.type == "full" ? operation.FindAttribute("shape") : nullptr;
    const bool is_scalar =
        shape && shape->value == AttributeValue(std::vector<int64_t>()) && !operation.FindInput("shape");
    if (!is_scalar) computed_.insert(variable.storage);
    if (is_scalar && variable.shape && !variable.shape->empty()) scalars_.insert(id);
  }

  void NoteLoop(Operation& loop) const {
    const Ids& initial = std::ranges::find(loop.inputs, "init", &Port::name)->variables;
    std::vector<int64_t> places;
    for (int64_t i = 0; i < std::ssize(initial); ++i) {
      const bool is_own =
          program_.format == GraphFormat::kPir || computed_.contains(program_.variables[initial[i]].storage);
      if (is_own && scalars_.contains(initial[i])) places.push_back(i);
    }
    loop.Set("placeholders", std::move(places));
  }

  const Program& program_;
  std::unordered_set<VariableId> scalars_;
  std::unordered_set<VariableId> computed_;  // Buffers.
};

}  // namespace

void HoistUnchanged(Block& block) {
  std::vector<Operation> operations = std::exchange(block.operations, {});
  block.operations.reserve(operations.size());
  for (Operation& operation : operations) {
    for (Block& inner : operation.blocks) HoistUnchanged(inner);
    if (operation.type == "while") Hoist(operation, block.operations);
    block.operations.push_back(std::move(operation));
  }
}

void AnnotateLoops(Program& program) {
  NoteStackedArrays(program.main);
  Placeholders(program).Note(program.main);
}

}  // namespace p2o::paddle
